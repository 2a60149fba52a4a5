"""Text files as people really save them, read as plain text and written back the same way."""

import codecs
import locale
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from deskhand.system.lazy import load

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "cp932", "cp949", "big5"]
_ENDING = re.compile(r"(?<!\r)\r*+\n")  # Python's csv module, misused on Windows, writes \r\r\n
SAMPLE_BYTES = 64 * 1024


class NotText(ValueError):
    """The bytes are no text in any encoding that we know."""


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    bom: bytes = b""


def detect(data: bytes, *, whole: bool = True) -> Encoding:
    """Find the encoding of a file, from all its bytes or from its start."""
    for bom, name in _BOMS:
        if data.startswith(bom):
            return Encoding(name, bom)
    sample = data[:SAMPLE_BYTES]
    if b"\0" in sample:
        even, odd = sample[0::2].count(0), sample[1::2].count(0)
        if max(even, odd) < len(sample) // 4 or min(even, odd) > len(sample) // 50:
            raise NotText
        return Encoding("utf-16-le" if odd > even else "utf-16-be")
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
        return Encoding()
    if sample.startswith(b"%PDF-") or len(re.findall(rb"[\x01-\x08\x0e-\x1a]", sample)) > len(sample) // 50:
        raise NotText
    return Encoding(_legacy_encoding(data))


def _legacy_encoding(data: bytes) -> str:
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(lines)[:SAMPLE_BYTES]
    # Accents stand alone among ASCII letters; other scripts come in runs. Detectors misjudge short Western text.
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    western = in_runs * 4 < len(re.findall(rb"[\x80-\xff]", sample))
    guesses = (
        [] if western else [m.encoding for m in load("charset_normalizer").from_bytes(sample, cp_isolation=_LEGACY)]
    )
    own = [locale.getencoding()] if sys.platform == "win32" and locale.getencoding() != "cp1252" else []
    for name in (*own, *guesses, "cp1252"):
        with suppress(UnicodeError):
            if data.decode(name).encode(name) == data:
                return name
    return "latin-1"  # every byte survives it


def _plain(text: str) -> str:
    return _ENDING.sub("\n", text) if "\r" in text else text


@dataclass(frozen=True)
class TextFile:
    """`text` has \\n line ends and no BOM, whatever the file has."""

    original: str = ""
    encoding: Encoding = Encoding()

    @classmethod
    def decode(cls, data: bytes) -> "TextFile":
        encoding = detect(data)
        try:
            return cls(data[len(encoding.bom) :].decode(encoding.name), encoding)
        except UnicodeDecodeError:
            raise NotText from None

    @property
    def text(self) -> str:
        return _plain(self.original) if "\n" in self.original else self.original.replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        """New text in this file's form. Raises UnicodeEncodeError for a character that its encoding lacks."""
        return self.encoding.bom + self._with_endings(text).encode(self.encoding.name)

    def _with_endings(self, text: str) -> str:
        endings = _ENDING.findall(self.original) or re.findall("\r", self.original)
        if not endings:
            return text
        text = _plain(text)
        usual = max(sorted(set(endings)), key=endings.count)
        if len(set(endings)) == 1:
            return text.replace("\n", usual)
        # Mixed endings: each line that stays keeps its own.
        old, new = self.text.split("\n"), text.split("\n")
        ends = [usual] * (len(new) - 1) + [""]
        for old_start, new_start, length in SequenceMatcher(None, old[:-1], new[:-1]).get_matching_blocks():
            ends[new_start : new_start + length] = endings[old_start : old_start + length]
        return "".join(line + end for line, end in zip(new, ends, strict=True))
