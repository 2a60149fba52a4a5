"""What a call will touch. Tools state it; the gate judges it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Reads:
    path: str


@dataclass(frozen=True)
class Writes:
    path: str
    action: Literal["write", "delete"] = "write"


@dataclass(frozen=True)
class Runs:
    command: str
    language: Literal["bash", "powershell", "python", "input"]  # "input" is text typed into a running job


@dataclass(frozen=True)
class Reaches:
    host: str


@dataclass(frozen=True)
class Acts:
    """Changes something beyond this computer, such as by sending mail."""

    description: str


Effect = Reads | Writes | Runs | Reaches | Acts
