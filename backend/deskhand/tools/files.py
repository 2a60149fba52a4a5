import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from deskhand.core.cancel import Cancel
from deskhand.core.effects import Effect, Reads, Writes
from deskhand.core.errors import ToolError, explain
from deskhand.core.tool import Arguments, Output, tool
from deskhand.system.disk import patiently, remove
from deskhand.tools.workspace import Workspace

_DONE = {"move": "Moved", "copy": "Copied", "delete": "Deleted", "mkdir": "Made"}


class Operation(Arguments):
    action: Literal["move", "copy", "delete", "mkdir"]
    path: str
    to: str = Field("", description="For move and copy: the new path, or a folder ending in /.")

    @model_validator(mode="after")
    def _has_destination(self) -> Self:
        if bool(self.to) != (self.action in ("move", "copy")):
            raise ValueError("move and copy need `to`, and the others take none")
        return self

    @property
    def destination(self) -> str:
        return self.to + Path(self.path).name if self.to.endswith(("/", os.sep)) else self.to


class FilesArgs(Arguments):
    operations: list[Operation] = Field(min_length=1)


def _effects(args: FilesArgs) -> Iterator[Effect]:
    for operation in args.operations:
        if operation.action == "copy":
            yield Reads(operation.path, whole=True)
        else:
            yield Writes(operation.path, operation.action)
        if operation.to:
            yield Writes(operation.destination)


@tool(effects=lambda args: list(_effects(args)))
def files(args: FilesArgs, workspace: Workspace, cancel: Cancel) -> Output:
    """Move, copy or delete files and folders, and make folders, in order. It never overwrites."""
    done: list[str] = []
    for number, operation in enumerate(args.operations, 1):
        try:
            if cancel.is_set():
                raise ToolError("The user interrupted.")
            _perform(operation, workspace)
        except (ToolError, OSError) as error:
            left = f"Stopped at step {number} of {len(args.operations)}: {explain(error)}"
            return Output("\n".join([*done, left]), is_error=True)
        target = f" -> {operation.destination}" if operation.to else ""
        done.append(f"{_DONE[operation.action]} {operation.path}{target}")
    return Output("\n".join(done))


def _perform(operation: Operation, workspace: Workspace) -> None:
    source = workspace.locate(operation.path)
    if operation.action == "mkdir":
        source.mkdir(parents=True, exist_ok=True)
    elif not os.path.lexists(source):
        raise ToolError(f"{operation.path} does not exist.")
    elif operation.action != "copy" and workspace.root.is_relative_to(source):
        raise ToolError(f"{operation.path} holds the workspace itself.")
    elif operation.action == "delete":
        remove(source)
    else:
        _transfer(operation, source, workspace.locate(operation.destination))


def _transfer(operation: Operation, source: Path, target: Path) -> None:
    # Where case is ignored, renaming a.txt to A.txt finds the target "taken" by the source.
    recasing = operation.action == "move" and source.name != target.name and str(source).lower() == str(target).lower()
    if os.path.lexists(target) and not (recasing and target.name not in os.listdir(target.parent)):
        hint = "End it with / to put things inside it" if target.is_dir() else "Delete it first, or choose another name"
        raise ToolError(f"{operation.destination} already exists. {hint}.")
    if target.parent.is_relative_to(source):
        raise ToolError(f"{operation.path} cannot go inside itself.")
    target.parent.mkdir(parents=True, exist_ok=True)
    if recasing:  # some disks take a rename to the same name in another case for no change
        source = source.rename(source.with_name(f".deskhand-{uuid.uuid4().hex[:12]}-{source.name[:80]}"))
    if operation.action == "move":
        try:
            patiently(lambda: os.rename(source, target), source)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
    _copy(source, target)
    if operation.action == "move":
        remove(source)


def _copy(source: Path, target: Path) -> None:
    """Under a temporary name, so that a failure leaves no half copy."""
    partial = target.with_name(f".deskhand-{uuid.uuid4().hex[:12]}.tmp")
    try:
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, partial, symlinks=True, ignore=_special_files)
        elif source.is_symlink() or source.is_file():
            shutil.copy2(source, partial, follow_symlinks=False)
        else:
            raise ToolError(f"{source.name} is a pipe, socket or device, not a file.")
        patiently(lambda: os.rename(partial, target), target)
    finally:
        with suppress(OSError):
            remove(partial)


def _special_files(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if not (path.is_symlink() or path.is_file() or path.is_dir())]
