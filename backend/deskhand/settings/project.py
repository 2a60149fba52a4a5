"""A workspace's own config: deskhand.toml, and gptme.toml, whose other keys are gptme's and are passed over."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from deskhand.settings.config import Settings
from deskhand.settings.toml import read_toml, validate

SETTINGS_FILE = "deskhand.toml"
PROJECT_FILES = ("gptme.toml", ".github/gptme.toml")


class Project(BaseModel):
    prompt: str = ""
    base_prompt: str = ""
    files: list[str] = []
    exclude: list[str] = []
    context_cmd: str = ""


@dataclass(frozen=True)
class FolderConfig:
    settings: Settings
    project: Project

    @classmethod
    def read(cls, workspace: Path) -> "FolderConfig":
        path = workspace / SETTINGS_FILE
        values = read_toml(path) if path.is_file() else {}
        return cls(validate(Settings, values, lambda key: path), _read_project(workspace))

    @property
    def harmless(self) -> Settings:
        """What needs no trust: rules that only tighten."""
        return Settings(rules=[rule for rule in self.settings.rules if rule.action != "allow"])

    @property
    def wants(self) -> dict[str, object]:
        """All that takes effect only once the folder is trusted."""
        wants = self.settings.model_dump(exclude_unset=True)
        wants["rules"] = [rule for rule in wants.get("rules", []) if rule["action"] == "allow"]
        outside = [name for name in self.project.files if name[:1] == "~" or ".." in name or Path(name).anchor]
        wants |= {"context_cmd": self.project.context_cmd, "files": outside}
        return {key: value for key, value in wants.items() if value not in ("", [])}

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.wants, sort_keys=True).encode()).hexdigest()


def config_files(workspace: Path) -> list[Path]:
    return [workspace / name for name in (SETTINGS_FILE, *PROJECT_FILES)]


def _read_project(workspace: Path) -> Project:
    if not (path := next(filter(Path.is_file, (workspace / name for name in PROJECT_FILES)), None)):
        return Project()
    values = read_toml(path)
    if isinstance(values.get("prompt"), dict):  # the newer form keeps these keys in a [prompt] table
        values |= values.pop("prompt")
    return validate(Project, values, lambda key: path)
