import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from deskhand.core.tool import Arguments
from deskhand.tools.edits import Edit, edit_tool
from deskhand.tools.hunks import FORM, apply_hunks
from deskhand.tools.workspace import Workspace


class PatchArgs(Arguments):
    path: str
    patch: str = Field(description=f"One or more blocks:\n{FORM}")


class FilePatch(Arguments):
    path: str
    patch: str


def _from_text(patches: object) -> object:
    """gptme sends the list as a JSON string, or in a block under `=== PATH: name ===` lines."""
    if not isinstance(patches, str):
        return patches
    pieces = re.split(r"^=== PATH: (.+?) ===\s*$", patches, flags=re.MULTILINE)
    pairs = zip(pieces[1::2], pieces[2::2], strict=True)
    return [{"path": path, "patch": text} for path, text in pairs] or json.loads(patches, strict=False)


class PatchManyArgs(Arguments):
    patches: Annotated[list[FilePatch], BeforeValidator(_from_text), Field(min_length=1)]


@edit_tool("Patched", body="patch")
def patch(args: PatchArgs, workspace: Workspace) -> list[Edit]:
    """Change part of a file. The old lines must match it exactly, and only once."""
    return [Edit.of(workspace, args.path, partial(apply_hunks, patch=args.patch, name=args.path))]


@edit_tool("Patched", body="patches", paths=lambda args: [entry.path for entry in args.patches])
def patch_many(args: PatchManyArgs, workspace: Workspace) -> list[Edit]:
    """Like patch, for several files: all are changed, or none."""
    edits: dict[Path, Edit] = {}
    for entry in args.patches:
        edit = edits.get(workspace.resolve(entry.path)) or Edit.of(workspace, entry.path, str)
        edits[edit.path] = replace(edit, text=apply_hunks(edit.text, entry.patch, entry.path))
    return list(edits.values())
