"""Long output is cut in the middle for the model, and kept on disk for it to read."""

import re
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from deskhand.core.vault import Vault

MAX_CHARACTERS = 30_000
MAX_LOG_BYTES = 20_000_000
MAX_FOLDER_BYTES = 500_000_000
MAX_AGE_SECONDS = 7 * 24 * 3600
_NOTE_ROOM = 1000  # for the note in the cut, and a tool's own last lines
_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\0")


@dataclass
class Outputs:
    folder: Path
    vault: Vault
    limit: int = MAX_CHARACTERS  # for one result

    @property
    def room(self) -> int:
        """How much a tool can return, and add a note to, without being cut."""
        return self.limit - _NOTE_ROOM

    def shorten(self, text: str, limit: int | None = None) -> str:
        if len(text) <= (limit := limit or self.limit):
            return text
        capture = Capture(self, limit - _NOTE_ROOM)
        capture.write(text)
        capture.close()
        return capture.take()

    def new_log(self) -> Path:
        self.folder.mkdir(exist_ok=True)
        self.prune()
        return self.folder / f"{uuid.uuid4().hex[:12]}.log"

    def prune(self) -> None:
        with suppress(OSError):  # another process may be pruning too
            kept = 0
            for status, log in sorted(((p.stat(), p) for p in self.folder.glob("*.log")), key=lambda e: -e[0].st_mtime):
                kept += status.st_size
                if kept > MAX_FOLDER_BYTES or status.st_mtime < time.time() - MAX_AGE_SECONDS:
                    log.unlink()


class Capture:
    """Gathers a stream in bounded memory. One thread writes while another takes."""

    def __init__(self, outputs: Outputs, room: int) -> None:
        self._outputs, self._room = outputs, room
        self._lock = threading.Lock()
        self._head = self._tail = self._held = ""
        self._length = 0
        self._path: Path | None = None
        self._log: BinaryIO | None = None
        self._log_ends = ""  # why the log is not whole

    @property
    def is_past_cap(self) -> bool:
        return bool(self._log_ends)

    def write(self, text: str) -> str:
        """Take in more, and return it as it may be shown."""
        vault = self._outputs.vault
        with self._lock:
            text = vault.mask(self._held + text)
            whole = len(text) - vault.unfinished(text)
            text, self._held = text[:whole], text[whole:]
            self._add(text)
        return text

    def close(self) -> None:
        with self._lock:
            self._add(self._held)
            self._held = ""
            if self._log:
                self._log.close()

    def take(self) -> str:
        """What has come since the last take."""
        with self._lock:
            head, tail, length = self._head, self._tail, self._length
            self._head, self._tail, self._length = "", "", 0
        if length <= self._room:
            return _tidy(head)
        half = self._room // 2
        where = (
            f"The full output is in {self._path}{self._log_ends}" if self._log else f"It was not kept{self._log_ends}"
        )
        return f"{_tidy(head[:half])}\n[{length - 2 * half:,} characters cut. {where}.]\n{_tidy(tail[-half:])}"

    def _add(self, text: str) -> None:
        if self._path:
            self._store(text)
        elif self._length + len(text) > self._room:
            self._store(self._head + text)
        self._head += text[: self._room - len(self._head)]
        self._tail = (self._tail + text)[-self._room :]
        self._length += len(text)

    def _store(self, text: str) -> None:
        if self._log_ends:
            return
        try:
            if not self._log:
                self._path = self._outputs.new_log()
                self._log = self._path.open("wb", buffering=0)
            self._log.write(text.encode(errors="replace")[: MAX_LOG_BYTES - self._log.tell()])
            if self._log.tell() >= MAX_LOG_BYTES:
                self._log_ends = f", up to its cap of {MAX_LOG_BYTES // 10**6} MB"
        except OSError as error:
            self._log_ends = f", as writing it failed: {error.strerror}"


def _tidy(text: str) -> str:
    """Drop colour codes, and all but the last state of a progress bar."""
    lines = _TERMINAL_CODE.sub("", text).split("\n")
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
