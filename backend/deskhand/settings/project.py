"""A workspace's gptme.toml. Keys that Deskhand has no use for are gptme's, and are passed over."""

from pathlib import Path

from pydantic import BaseModel

from deskhand.settings.toml import read_toml, validate


class Project(BaseModel):
    prompt: str = ""
    base_prompt: str = ""
    files: list[str] = []
    exclude: list[str] = []
    context_cmd: str = ""


def project_file(workspace: Path) -> Path | None:
    candidates = (workspace / "gptme.toml", workspace / ".github" / "gptme.toml")
    return next((path for path in candidates if path.is_file()), None)


def load_project(workspace: Path) -> Project:
    if not (path := project_file(workspace)):
        return Project()
    values = read_toml(path)
    if isinstance(values.get("prompt"), dict):  # the newer form keeps these keys in a [prompt] table
        values |= values.pop("prompt")
    return validate(Project, values, lambda key: path)
