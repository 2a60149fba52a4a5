"""Secrets live in the OS keyring or, without one, in a file that only its owner can read."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from deskhand.core.errors import DeskhandError
from deskhand.system.disk import read_patiently, write_atomically
from deskhand.system.lazy import load
from deskhand.system.locks import locked

Place = Literal["keyring", "file"]
Entry = dict[str, str]

_CREDENTIAL_BYTES = 2560  # of UTF-16, in Windows' Credential Manager; a character takes up to four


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
            pieces = [keyring.get_password(service, name) for service in _services(entry)]
        except Exception as error:  # noqa: BLE001 (the Windows backend lets its library's own errors through)
            raise DeskhandError(f"The keyring would not give the secret for {name}. Is it locked? {error}") from None
        return None if None in pieces else "".join(pieces)

    def set(self, name: str, value: str) -> Place:
        keyring, entry, pieces = load("keyring"), {"service": self._service}, [value]
        if len(value.encode("utf-16-le", "replace")) > _CREDENTIAL_BYTES:
            pieces = [value[at : at + _CREDENTIAL_BYTES // 4] for at in range(0, len(value), _CREDENTIAL_BYTES // 4)]
            # Under new names, so that a crash midway leaves the old secret whole.
            entry = {"service": f"{self._service}-{os.urandom(4).hex()}", "pieces": str(len(pieces))}
        try:
            for service, piece in zip(_services(entry), pieces, strict=True):
                keyring.set_password(service, name, piece)
        except Exception:  # noqa: BLE001 (as above)
            _discard(name, entry if "pieces" in entry else None)
            entry = {"value": value}
        if (old := self._update(name, entry)) != entry:
            _discard(name, old)
        return self.places()[name]

    def delete(self, name: str) -> bool:
        entry = self._entries().get(name)
        for service in _services(entry):
            keyring = load("keyring")
            with suppress(keyring.errors.PasswordDeleteError):
                keyring.delete_password(service, name)
        self._update(name, None)
        return entry is not None

    def _entries(self) -> dict[str, Entry]:
        try:
            return {name: dict(entry) for name, entry in json.loads(read_patiently(self.path)).items()}
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError, AttributeError):
            raise DeskhandError(f"{self.path} is damaged. Delete it and run `deskhand login` again.") from None

    def _update(self, name: str, entry: Entry | None) -> Entry | None:
        """Returns the entry that it replaced."""
        with locked(self.path.with_suffix(".lock")):
            before = self._entries()
            entries = {key: value for key, value in {**before, name: entry}.items() if value}
            write_atomically(self.path, json.dumps(entries, indent=1).encode(), mode=0o600)
        return before.get(name)


def _services(entry: Entry | None) -> list[str]:
    """Where in the keyring a secret's pieces are, in order."""
    if not entry or "service" not in entry:
        return []
    if "pieces" not in entry:
        return [entry["service"]]
    return [f"{entry['service']}-{number}" for number in range(int(entry["pieces"]))]


def _discard(name: str, entry: Entry | None) -> None:
    for service in _services(entry):
        with suppress(Exception):  # it was never written, or the keyring is closed; nothing points to it any more
            load("keyring").delete_password(service, name)
