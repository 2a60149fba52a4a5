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
_NON_LATIN_ALPHABETS = ["cp1251", "cp1253", "cp1255", "cp1256"]
_ENDING = re.compile(r"(?<!\r)\r*+\n")  # Python's csv module, misused on Windows, writes \r\r\n
SAMPLE_BYTES = 64 * 1024
# A stray byte in UTF-8 reads as ⟦E9⟧. Being text, that passes through any edit, and is written back as the byte.
_STRAY = re.compile(r"⟦([89A-F][0-9A-F])⟧")


def _show_strays(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"⟦{byte:X}⟧" for byte in error.object[error.start : error.end]), error.end


codecs.register_error("show_strays", _show_strays)


class NotText(ValueError):
    """The bytes are no text in any encoding that we know."""


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    bom: bytes = b""
    has_strays: bool = False

    @property
    def errors(self) -> str:
        """The handler for reading on past bad bytes."""
        return "show_strays" if self.name == "utf-8" else "replace"

    @property
    def caveat(self) -> str:
        if self.has_strays:
            return "A mark such as ⟦E9⟧ stands for a byte that is not valid UTF-8. Edits keep such bytes."
        return "" if self.name.startswith("utf") else f"The file is not UTF-8. It was read as {self.name}, a guess."

    def encode(self, text: str) -> bytes:
        if not self.has_strays:
            return self.bom + text.encode(self.name)
        escaped = _STRAY.sub(lambda mark: chr(0xDC00 + int(mark[1], 16)), text)
        return self.bom + escaped.encode(self.name, "surrogateescape")


def detect(data: bytes, *, whole: bool = True) -> Encoding:
    """Find the encoding of a file, from all its bytes or from its start."""
    for bom, name in _BOMS:
        if data.startswith(bom):
            return Encoding(name, bom, has_strays=name == "utf-8" and not _is_utf8(data, whole))
    sample = data[:SAMPLE_BYTES]
    if b"\0" in sample:
        even, odd = sample[0::2].count(0), sample[1::2].count(0)
        if max(even, odd) < len(sample) // 4 or min(even, odd) > len(sample) // 50:
            raise NotText
        name = "utf-16-le" if odd > even else "utf-16-be"
        if len(re.findall(r"[\x00-\x08\x0e-\x1a]", sample.decode(name, "replace"))) > len(sample) // 100:
            raise NotText  # small numbers, two bytes each
        return Encoding(name)
    if _is_utf8(data, whole):
        return Encoding()
    if sample.startswith(b"%PDF-") or len(re.findall(rb"[\x01-\x08\x0e-\x1a]", sample)) > len(sample) // 50:
        raise NotText
    return Encoding(has_strays=True) if _is_mostly_utf8(data) else Encoding(_legacy_encoding(data))


def _is_utf8(data: bytes, whole: bool) -> bool:
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf-8")().decode(data, final=whole)
        return True
    return False


def _is_mostly_utf8(data: bytes) -> bool:
    """Other encodings seldom make a valid sequence by chance."""
    valid = data.decode(errors="ignore")
    return len(valid) - len(valid.encode("ascii", "ignore")) >= len(data) - len(valid.encode())


def _legacy_encoding(data: bytes) -> str:
    lines = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(lines)[:SAMPLE_BYTES]
    # Accents stand alone among ASCII letters; other scripts come in runs. Detectors misjudge short Western text.
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    western = in_runs * 4 < len(re.findall(rb"[\x80-\xff]", sample))
    # They also misjudge a short Cyrillic or Greek word: a capital, then small letters, and no ASCII ones among them.
    in_words = not re.search(rb"[\x80-\xbf]|[\x80-\xff][\xc0-\xdfA-Za-z]|[A-Za-z][\x80-\xff]", sample)
    likely = _NON_LATIN_ALPHABETS if in_words else _LEGACY
    guesses = (
        [] if western else [m.encoding for m in load("charset_normalizer").from_bytes(sample, cp_isolation=likely)]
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
            errors = encoding.errors if encoding.has_strays else "strict"
            return cls(data[len(encoding.bom) :].decode(encoding.name, errors), encoding)
        except UnicodeDecodeError:
            raise NotText from None

    @property
    def text(self) -> str:
        return _plain(self.original) if "\n" in self.original else self.original.replace("\r", "\n")

    def encode(self, text: str) -> bytes:
        """New text in this file's form. Raises UnicodeEncodeError for a character that its encoding lacks."""
        return self.encoding.encode(self._with_endings(text))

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
