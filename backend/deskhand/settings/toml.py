"""Reading TOML into a model, with errors that name the file and the key."""

import difflib
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from deskhand.core.errors import InputError
from deskhand.system.disk import read_patiently
from deskhand.system.encoding import NotText, TextFile

M = TypeVar("M", bound=BaseModel)
Words = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def read_text(path: Path) -> str:
    """A missing file is empty. Notepad's BOM and PowerShell's UTF-16 are fine."""
    try:
        return TextFile.decode(read_patiently(path)).text
    except FileNotFoundError:
        return ""
    except NotText:
        raise InputError(f"{path} is not a text file.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = " Put a Windows path in single quotes." if "\\" in str(error) or "hex value" in str(error) else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None


def validate(model: type[M], values: Mapping[str, Any], source_of: Callable[[str], object]) -> M:
    """`source_of` names where a top-level key came from."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    key, text = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        near = difflib.get_close_matches(str(problem["loc"][-1]), _table(model, problem["loc"][:-1]).model_fields, n=1)
        text = "no such setting" + (f"; did you mean {near[0]}?" if near else "")
    raise InputError(f"{source_of(str(problem['loc'][0]))}: {key}: {text}")


def _table(model: type[BaseModel], keys: Sequence[int | str]) -> type[BaseModel]:
    """The model of the table that some keys lead to."""
    for key in keys:
        if field := model.model_fields.get(str(key)):
            kinds = (field.annotation, *get_args(field.annotation))
            model = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), model)
    return model


def shown(default: object, title: str, description: str, **hints: Any) -> Any:
    """A setting that the app has in its forms, in words for someone who has never opened a terminal."""
    return Field(default, title=title, description=description, json_schema_extra=hints)


def check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")
