"""What Deskhand lends a plugin."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from deskhand.core.errors import InputError
from deskhand.core.messages import Image
from deskhand.core.vault import Vault
from deskhand.plugins.service import Service
from deskhand.settings.secrets import Secrets
from deskhand.store.database import Database
from deskhand.system.blobs import Blobs
from deskhand.system.disk import read_patiently, write_atomically
from deskhand.system.locks import locked

T = TypeVar("T")
Objection = Literal["ask", "deny"] | None


def secret_name(plugin: str, name: str = "") -> str:
    return f"plugin/{plugin}/{name}"


@dataclass(frozen=True)
class Context:
    name: str
    _folder: Path
    _secrets: Secrets
    _vault: Vault
    _backends: Callable[[type], dict[str, Any]]
    _address: Callable[[str], str]
    _emit: Callable[[str, str], None] | None = None
    _key: Callable[[str], str] = lambda vendor: ""
    _objection: Callable[[str], Objection] = lambda tool: None
    _blobs: Blobs | None = None
    _events: Callable[[], dict[str, str]] = dict

    @property
    def folder(self) -> Path:
        """Its own, in the data folder, where the agent cannot read."""
        self._folder.mkdir(parents=True, exist_ok=True)
        return self._folder

    def stored(self, name: str) -> dict[str, Any]:
        """What `store` last kept under that name."""
        path = self._folder / f"{name}.json"
        return dict(json.loads(read_patiently(path))) if path.is_file() else {}

    def store(self, name: str, value: dict[str, Any]) -> None:
        write_atomically(self.folder / f"{name}.json", json.dumps(value).encode(), 0o600)

    def database(self, migrations: Sequence[str]) -> Database:
        """Its own SQLite file, for any thread or process. The list of scripts may only grow. Close it in `close`."""
        return Database(self.folder / "data.db", migrations)

    def objection_to(self, tool: str) -> Objection:
        """What the user's rules say against a tool. Ask before doing its work with no call, as from a panel."""
        return self._objection(tool)

    def secret(self, name: str) -> str | None:
        """From then on, it is masked in results and errors."""
        if value := self._secrets.get(secret_name(self.name, name)):
            self.hide(value)
        return value

    def set_secret(self, name: str, value: str | None) -> None:
        if value is None:
            self._secrets.delete(secret_name(self.name, name))
        else:
            self._secrets.set(secret_name(self.name, name), value)

    def hide(self, secret: str) -> None:
        self._vault.hide(secret)

    def mask(self, text: str) -> str:
        return self._vault.mask(text)

    def locked(self, name: str, patience: float = 60) -> AbstractContextManager[None]:
        """Keeps other threads and processes out. Raises TimeoutError."""
        return locked(self.folder / f"{name}.lock", patience)

    def emit(self, event: str, text: str = "") -> None:
        """Tell tasks and listeners of one of the `events` in its manifest. They get `text` as untrusted content."""
        if self._emit:
            self._emit(event, self.mask(text))

    def events(self) -> dict[str, str]:
        """Those of every plugin that is on, in words, by PLUGIN.EVENT."""
        return self._events()

    def picture(self, data: bytes, name: str) -> Image:
        """For the `images` of a tool's Output. Raises DeskhandError if it is no picture."""
        assert self._blobs
        return self._blobs.put_image(data, name)

    def vendor_address(self, vendor: str) -> str:
        """Where a built-in vendor's requests go."""
        return self._address(vendor)

    def vendor_service(self, vendor: str, title: str) -> Service:
        """A built-in vendor's API, with the user's key as a bearer token. Raises DeskhandError if there is no key."""
        self.hide(key := self._key(vendor))
        return Service(title, self._address(vendor), {"Authorization": f"Bearer {key}"}, seconds=120)

    def backends(self, capability: Callable[..., T]) -> dict[str, T]:
        """Those of every plugin that is on, by its name."""
        assert isinstance(capability, type)
        return self._backends(capability)

    def backend(self, capability: Callable[..., T]) -> T:
        """Of several, the first in config. With none, it raises InputError with the capability's `lacking`."""
        for backend in self.backends(capability).values():
            return backend
        raise InputError(getattr(capability, "lacking", f"No plugin is on that is a {capability.__name__}."))
