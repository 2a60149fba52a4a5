"""The user's settings: config.toml, with DESKHAND_<NAME> in the environment on top."""

import os
from collections.abc import Callable, MutableMapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt

from deskhand.core.model import ToolFormat
from deskhand.settings.rules import Profile, Rule
from deskhand.settings.toml import Section, Words, read_text, read_toml, validate
from deskhand.system.disk import write_atomically
from deskhand.system.lazy import load
from deskhand.system.locks import locked

WireProtocol = Literal["chat", "responses", "anthropic", "ollama", "bedrock"]
Seconds = Annotated[float, Field(ge=0, le=1_000_000)]  # far longer waits overflow the system's timers


def check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with http:// or https://")
    return url.rstrip("/")


def _no_key(value: object) -> None:
    raise ValueError("keys are not kept in config. Set api_key_env, or run `deskhand login NAME`")


def _share_or_tokens(value: float) -> float:
    if 1 < value < 1000:
        raise ValueError("must be a share of the window, such as 0.8 for 80%, or a number of tokens from 1000 up")
    return value


class ProviderSettings(Section):
    """A further endpoint, or, under a built-in vendor's name, changes to that vendor."""

    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]*$")
    base_url: Annotated[str, AfterValidator(check_url)] | None = None
    protocol: WireProtocol | None = None
    api_key_env: str | None = None
    api_key: Annotated[None, BeforeValidator(_no_key)] = None
    headers: dict[str, Annotated[str, Field(pattern=r"^[\x20-\x7e]*$")]] = {}
    default_model: str | None = None


class ModelSettings(Section):
    """Corrects what the catalogue says of one model. Prices are US dollars for a million tokens."""

    context: int | None = Field(None, ge=1024)
    max_output: PositiveInt | None = None
    vision: bool | None = None
    input_price: float | None = Field(None, ge=0)
    output_price: float | None = Field(None, ge=0)


class UndoSettings(Section):
    file_mb: PositiveFloat = 100
    store_mb: PositiveFloat = 5000
    days: PositiveFloat = 30
    keep_free_mb: float = Field(1000, ge=0)
    skip: list[str] = []  # names of further folders that are never copied


class ServerSettings(Section):
    max_message_mb: float = Field(10, gt=0, le=500)
    max_upload_mb: float = Field(200, gt=0, le=10**6)
    allowed_hosts: Words = []
    cors_origins: Words = []
    metrics: bool = False
    otlp_endpoint: Annotated[str, AfterValidator(check_url)] | None = None


class Settings(Section):
    model: str | None = None
    title_model: str | None = None
    morph_model: str | None = None
    tool_format: ToolFormat = "tool"
    tools: Words = []
    instructions: str = ""
    thinking: bool = True
    temperature: float | None = Field(None, ge=0, le=2)
    max_steps: PositiveInt | None = None
    max_cost: PositiveFloat | None = None
    compact_at: Annotated[PositiveFloat, AfterValidator(_share_or_tokens)] = 0.8
    retries: int = Field(4, ge=0)
    retry_delay: Seconds = 1
    stream_timeout: Seconds = Field(300, gt=0)
    shell: str | None = None
    command_timeout: Seconds = Field(120, gt=0)
    stdin_wait: Seconds = 3
    titles: bool = True
    exit_stats: bool = False
    profile: str = "workspace"
    guardrails: Literal["enforce", "shadow", "off"] = "enforce"
    sandbox: Literal["auto", "bubblewrap", "landlock", "seatbelt", "none"] = "auto"
    rules: list[Rule] = []
    profiles: dict[str, Profile] = {}
    undo: UndoSettings = UndoSettings.model_construct()
    server: ServerSettings = ServerSettings.model_construct()
    user_name: str = "User"
    favorite_models: Words = []
    providers: list[ProviderSettings] = []
    models: dict[str, ModelSettings] = {}


def load_settings(path: Path, folder_own: Settings | None = None) -> Settings:
    """A workspace's own settings go on top of the file's. Its rules, profiles, providers and models are added."""
    values = validate(Settings, read_toml(path), lambda key: path).model_dump(exclude_unset=True)
    for key, value in (folder_own.model_dump(exclude_unset=True) if folder_own else {}).items():
        if key in ("rules", "providers"):
            value = [*values.get(key, []), *value]
        values[key] = values.get(key, {}) | value if isinstance(value, dict) else value
    variables = {name: f"DESKHAND_{name.upper()}" for name in Settings.model_fields}
    overrides = {name: os.environ[variable] for name, variable in variables.items() if os.environ.get(variable)}
    return validate(Settings, values | overrides, lambda key: source_of(key, path))


def source_of(key: str, path: Path) -> str:
    """Where a setting came from: its variable if that is set, else the file."""
    variable = f"DESKHAND_{key.upper()}"
    return variable if os.environ.get(variable) else str(path)


def edit_config(path: Path, change: Callable[[MutableMapping[str, Any]], object]) -> None:
    """Change config.toml, keeping the user's comments and layout."""
    tomlkit = load("tomlkit")
    with locked(path.with_suffix(".lock")):
        read_toml(path)  # for its error message
        document = tomlkit.parse(read_text(path))
        change(document)
        validate(Settings, document.unwrap(), lambda key: path)
        write_atomically(path.resolve(), tomlkit.dumps(document).encode())


def add_rules(path: Path, rules: Sequence[Rule]) -> None:
    def add(config: MutableMapping[str, Any]) -> None:
        if not config.get("rules"):
            config["rules"] = load("tomlkit").aot()
        for rule in rules:
            config["rules"].append(rule.model_dump(exclude_none=True))

    edit_config(path, add)
