"""What an evaluation was asked to do. It is kept in the evaluation's folder, so that it can go on later."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from deskhand.core.errors import InputError
from deskhand.core.model import ToolFormat
from deskhand.settings.paths import Home
from deskhand.system.disk import read_patiently, write_atomically
from deskhand.system.locks import locked
from deskhand.system.paths import bad_windows_name


class Variant(BaseModel, frozen=True):
    """One way to run a case."""

    model: str
    tool_format: ToolFormat
    prompt: str = ""  # what `system` is called
    system: str | None = None

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.model, self.tool_format, self.prompt)))


class Plan(BaseModel, extra="forbid"):
    """This shape is stored, so a new field needs a default."""

    suites: list[str]
    patterns: list[str] = []
    variants: list[Variant] = []
    repeats: int = 1
    jobs: int = 4
    max_steps: int = 30
    max_cost: float | None = None
    timeout: float = 600
    unconfined: bool = False


P = TypeVar("P", bound=Plan)


def folder_of(home: Home, name: str | None) -> Path:
    name = f"{datetime.now().astimezone():%Y-%m-%d-%H%M%S}" if name is None else name
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name) or bad_windows_name(name):
        raise InputError("A name has 1 to 40 letters, digits, hyphens and underscores, and is not a device's.")
    return home.evals / name


def save_plan(folder: Path, plan: Plan) -> None:
    if (path := _path(folder, type(plan))).parent.exists():
        raise InputError(f"The name {folder.name} is taken. Choose another, or go on with --resume {folder.name}.")
    folder.mkdir(parents=True)
    write_atomically(path, plan.model_dump_json(indent=2).encode())


def read_plan(folder: Path, kind: type[P]) -> P:
    try:
        return kind.model_validate_json(read_patiently(_path(folder, kind)))
    except FileNotFoundError:
        known = sorted(path.parent.name for path in folder.parent.glob(f"*/{_path(folder, kind).name}"))
        hint = f" There are: {', '.join(known[-10:])}." if known else ""
        raise InputError(f"There is nothing named {folder.name} to resume.{hint}") from None
    except ValidationError:
        raise InputError(f"{_path(folder, kind)} is damaged, or from a newer release.") from None


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder / "running.lock", 0))
        except TimeoutError:
            raise InputError(f"{folder.name} is already running.") from None
        yield


def _path(folder: Path, kind: type[Plan]) -> Path:
    return folder / f"{kind.__name__.lower()}.json"
