"""Applies ORIGINAL/UPDATED blocks to text. It never guesses: a block matches exactly and once, or is refused."""

import difflib
import heapq
import re
from collections.abc import Iterator
from itertools import islice

from deskhand.core.errors import ToolError
from deskhand.tools.elision import refuse_elision

ORIGINAL, DIVIDER, UPDATED = "<<<<<<< ORIGINAL", "=======", ">>>>>>> UPDATED"
FORM = f"{ORIGINAL}\nold lines\n{DIVIDER}\nnew lines\n{UPDATED}"
_PROSE = (".md", ".markdown", ".rst", ".txt", ".adoc")
_LOOKALIKES = str.maketrans("‘’“”–—\xa0", "''\"\"-- ")
_LETTER = r"[^\W\u0e00-\u0eff\u2e80-\u9fff]"  # not of the scripts that put no spaces between words
_MID_TOKEN = re.compile(
    rf"(?<={_LETTER})(?=-?{_LETTER})|(?<={_LETTER}-)(?={_LETTER})|(?<=\d)(?=[.,:]\d)|(?<=\d[.,:])(?=\d)"
)
_MOST_PLACES = 20


def apply_hunks(text: str, patch: str, name: str) -> str:
    blocks = list(_blocks(patch))
    for number, block in enumerate(blocks, 1):
        try:
            text = _replace(text, *_split(block, text, name))
        except ToolError as error:
            where = f"Block {number} of {len(blocks)} for {name}" if len(blocks) > 1 else name
            raise ToolError(f"Nothing was changed. {where}: {error}") from None
    return text


def _blocks(patch: str) -> Iterator[list[str]]:
    malformed = ToolError(f"The patch is malformed, so nothing was changed. Each block must be:\n{FORM}")
    block: list[str] | None = None
    if ORIGINAL not in patch:
        raise malformed
    for line in patch.replace("\r\n", "\n").split("\n"):
        marker = line.rstrip()
        if marker == ORIGINAL and block is None:
            block = []
        elif marker == UPDATED and block is not None and DIVIDER in block:
            yield block
            block = None
        elif marker in (ORIGINAL, UPDATED) or (block is None and (marker == DIVIDER or ORIGINAL in line)):
            raise malformed
        elif block is not None:
            block.append(DIVIDER if marker == DIVIDER else line)
    if block is not None:
        raise malformed


def _split(block: list[str], text: str, name: str) -> tuple[list[str], list[str]]:
    """Part a block at its divider. A heading's underline looks like one, so the file decides."""
    splits = [(block[:at], block[at + 1 :]) for at, line in enumerate(block) if line == DIVIDER]
    if len(splits) == 1:
        return splits[0]
    matching = [(old, new) for old, new in splits if _whole_lines(text, old)]
    if len(matching) > 1:  # a split just above the file's own underline is not the divider
        matching = [(old, new) for old, new in matching if not _whole_lines(text, [*old, DIVIDER])]
    if len(matching) == 1 and _only_underlines(*matching[0], prose=name.lower().endswith(_PROSE)):
        return matching[0]
    raise ToolError(
        f"the block has {len(splits)} {DIVIDER} lines, and the file does not show which is the divider. "
        "Patch around such lines, or use patch_anchored."
    )


def _only_underlines(old: list[str], new: list[str], *, prose: bool) -> bool:
    """Whether each divider among the new lines is plausibly a heading's underline, not a stray marker."""
    if DIVIDER not in new:
        return True
    under_text = all(at > 0 and new[at - 1].strip() for at, line in enumerate(new) if line == DIVIDER)
    trailing = new[-1] == DIVIDER and old[-1] != DIVIDER
    return under_text and not trailing and (prose or new.count(DIVIDER) <= old.count(DIVIDER))


def _places(text: str, wanted: str) -> Iterator[int]:
    at = -1
    while (at := text.find(wanted, at + 1)) >= 0:
        yield at


def _whole_lines(text: str, lines: list[str]) -> list[int]:
    return list(islice(_places(f"\n{text}\n", "\n" + "\n".join(lines) + "\n"), _MOST_PLACES)) if lines else []


def _within_lines(text: str, old: str, *, new_lines: int) -> Iterator[int]:
    for at in _places(text, old):
        if _MID_TOKEN.match(text, at) or _MID_TOKEN.match(text, at + len(old)):
            continue  # `timeout = 10` is not in `timeout = 100`
        # Matching inside the indentation would leave later lines at the wrong depth.
        if new_lines < 2 or not text[text.rfind("\n", 0, at) + 1 : at].isspace():
            yield at


def _replace(text: str, old_lines: list[str], new_lines: list[str]) -> str:
    old, new = "\n".join(old_lines), "\n".join(new_lines)
    if not old.strip():
        if text.strip():
            raise ToolError("the ORIGINAL part is blank. Quote the lines to change, or use append.")
        return new + "\n"
    whole = _whole_lines(text, old_lines)
    places = whole or list(islice(_within_lines(text, old, new_lines=len(new_lines)), _MOST_PLACES))
    if not places:
        raise ToolError(f"the ORIGINAL part is not in the file. {_nearest(text, old_lines)}")
    if len(places) > 1:
        numbers = ", ".join(str(text.count("\n", 0, at) + 1) for at in places)
        raise ToolError(f"the ORIGINAL part occurs at lines {numbers}. Quote more lines around the one you mean.")
    refuse_elision(old, new, "Write out every line that stays.")
    end = places[0] + len(old) + bool(whole and not new_lines)  # deleted lines take their line end along
    return text[: places[0]] + new + text[end:]


def _nearest(text: str, wanted: list[str]) -> str:
    def loose(line: str) -> str:
        return " ".join(line.translate(_LOOKALIKES).split())

    lines = text.split("\n")
    loosened = [loose(line) for line in lines]
    offset, clue = max(enumerate(map(loose, wanted)), key=lambda pair: len(pair[1]))
    words = set(clue.split())
    likely = heapq.nlargest(
        50, range(len(lines)), key=lambda at: (loosened[at] == clue, len(words & set(loosened[at].split())))
    )
    best = max(likely, key=lambda at: difflib.SequenceMatcher(None, clue[:300], loosened[at][:300]).ratio())
    start = max(best - offset, 0)
    near = slice(start, start + len(wanted))
    only_looks = loosened[near] == [loose(line) for line in wanted]
    hint = "It differs only in tabs, spaces, quotes or dashes; copy the file's own. " if only_looks else ""
    return f"{hint}The nearest lines, from line {start + 1}:\n" + "\n".join(lines[near])
