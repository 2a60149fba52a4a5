"""What a server offered when it last ran. Chats are given this, so that none waits for a server to start."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from deskhand.core.messages import Json
from deskhand.system.disk import read_patiently, write_atomically

Greeting = Literal["auto", "legacy"]  # the SDK's modes: ask for the protocol of 2026 first, or do not


class _Kept(BaseModel):
    model_config = ConfigDict(defer_build=True)


class OfferedTool(_Kept):
    name: str
    title: str
    description: str
    parameters: Json
    only_consults: bool  # it says that it changes nothing, and reaches nothing outside


class OfferedPrompt(_Kept):
    name: str
    description: str
    arguments: dict[str, bool]  # whether each is required


class Offer(_Kept):
    launch: str = ""  # a digest of how the server was started
    greeting: Greeting = "auto"  # the one that it took
    runs_as_user: bool = False
    about: str = ""
    tools: list[OfferedTool] = []
    prompts: list[OfferedPrompt] = []
    has_resources: bool = False

    @classmethod
    def read(cls, path: Path) -> "Offer":
        try:
            return cls.model_validate_json(read_patiently(path))
        except (OSError, ValidationError):
            return cls()

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, self.model_dump_json().encode())

    def __str__(self) -> str:
        counts = ((len(self.tools), "tool"), (len(self.prompts), "prompt"))
        words = [f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts if count]
        return ", ".join(words + ["resources"] * self.has_resources) or "nothing"
