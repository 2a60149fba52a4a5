import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from pydantic import Field

from deskhand.core.errors import ToolError
from deskhand.core.tool import Arguments
from deskhand.tools.edits import Edit, edit_tool
from deskhand.tools.workspace import Workspace


class AnchoredEdit(Arguments):
    start: str = Field(description="An anchor, such as 12:a3f90c.")
    end: str | None = Field(None, description="The last line to replace, if not start.")
    action: Literal["replace", "insert_before", "insert_after"] = "replace"
    text: str = Field(description="Empty to delete.")


class AnchoredArgs(Arguments):
    path: str
    edits: list[AnchoredEdit] = Field(min_length=1)


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def hashes(lines: Sequence[str]) -> list[str]:
    """A line's hash covers its neighbours, so that one blank line or brace cannot pass for another."""
    padded = ["", *lines, ""]
    return [f"{zlib.crc32(chr(10).join(padded[at : at + 3]).encode()) & 0xFFFFFF:06x}" for at in range(len(lines))]


@edit_tool("Patched")
def patch_anchored(args: AnchoredArgs, workspace: Workspace) -> list[Edit]:
    """Edit lines by the anchors that read gives with anchors=true. One stale anchor rejects all the edits."""
    file, path = workspace.read_text(args.path), workspace.resolve(args.path)
    lines = lines_of(file.text)
    current = hashes(lines)
    spans = sorted((*_span(edit, current), order) for order, edit in enumerate(args.edits))
    if any(start < end for (_, end, _), (start, _, _) in pairwise(spans)):
        raise ToolError("Two edits overlap. Nothing was changed.")
    # Two anchors vouch for four lines at most.
    if any(end - start > 4 for start, end, _ in spans) and workspace.changed_since_seen(path):
        raise ToolError(f"{args.path} has changed since you read it. Nothing was changed; read it again.")
    for start, end, order in reversed(spans):
        lines[start:end] = lines_of(args.edits[order].text)
    return [Edit(path, file, "\n".join(lines) + ("\n" if lines and file.text.endswith("\n") else ""))]


def _span(edit: AnchoredEdit, current: list[str]) -> tuple[int, int]:
    first = _find(edit.start, current)
    last = _find(edit.end, current) if edit.end else first
    if last < first:
        raise ToolError(f"{edit.end} comes before {edit.start}. Nothing was changed.")
    return {"replace": (first, last + 1), "insert_before": (first, first), "insert_after": (last + 1, last + 1)}[
        edit.action
    ]


def _find(anchor: str, current: list[str]) -> int:
    """The anchor's line, followed if edits elsewhere have moved it."""
    number, _, digest = anchor.partition("|")[0].strip().partition(":")
    places = [at for at, candidate in enumerate(current) if candidate == digest]
    if number.isdecimal() and int(number) - 1 in places:
        return int(number) - 1
    if len(places) != 1:
        raise ToolError(f"The anchor {anchor} is stale. Nothing was changed; read the file again with anchors=true.")
    return places[0]
