"""Secrets live in the OS keyring or, without one, in a file that only its owner can read."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Literal

from deskhand.core.errors import DeskhandError
from deskhand.system.disk import write_atomically
from deskhand.system.lazy import load
from deskhand.system.locks import locked

Place = Literal["keyring", "file"]


class Secrets:
    """The file also lists the names that the keyring holds, so that looking for a key never opens the keyring."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # Each data folder has its own entries.
        self._service = f"deskhand-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"

    def places(self) -> dict[str, Place]:
        return {name: "file" if "value" in entry else "keyring" for name, entry in self._entries().items()}

    def on_disk(self) -> list[str]:
        """The secrets that a tool could come upon."""
        return [entry["value"] for entry in self._entries().values() if "value" in entry]

    def get(self, name: str) -> str | None:
        entry = self._entries().get(name)
        if entry is None or "value" in entry:
            return entry["value"] if entry else None
        keyring = load("keyring")
        try:
            value: str | None = keyring.get_password(entry["service"], name)
        except keyring.errors.KeyringError as error:
            raise DeskhandError(f"The keyring would not give the secret for {name}. Is it locked? {error}") from None
        return value

    def set(self, name: str, value: str) -> Place:
        keyring = load("keyring")
        try:
            keyring.set_password(self._service, name, value)
            entry = {"service": self._service}
        except keyring.errors.KeyringError:
            entry = {"value": value}
        self._update(name, entry)
        return self.places()[name]

    def delete(self, name: str) -> bool:
        entry = self._entries().get(name)
        if entry and "service" in entry:
            keyring = load("keyring")
            with suppress(keyring.errors.PasswordDeleteError):
                keyring.delete_password(entry["service"], name)
        self._update(name, None)
        return entry is not None

    def _entries(self) -> dict[str, dict[str, str]]:
        try:
            return {name: dict(entry) for name, entry in json.loads(self.path.read_bytes()).items()}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, AttributeError):
            raise DeskhandError(f"{self.path} is damaged. Delete it and run `deskhand login` again.") from None

    def _update(self, name: str, entry: dict[str, str] | None) -> None:
        with locked(self.path.with_suffix(".lock")):
            entries = {key: value for key, value in {**self._entries(), name: entry}.items() if value}
            write_atomically(self.path, json.dumps(entries, indent=1).encode(), mode=0o600)
