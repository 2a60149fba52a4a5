"""The copies that undo restores from, named by their content. All are in SQLite, so a crash leaves no half of one."""

import hashlib
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from deskhand.core.errors import DeskhandError
from deskhand.settings.config import UndoSettings
from deskhand.store.database import Database

MB = 10**6
_PIECE = 1 << 20

MIGRATIONS = [
    """
    CREATE TABLE pieces (digest TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (digest, number));

    CREATE TABLE snapshots (
        key INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        version TEXT NOT NULL,
        used REAL NOT NULL
    );

    CREATE TABLE entries (
        snapshot INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
        folder BLOB NOT NULL,
        name BLOB NOT NULL,
        stamp TEXT,
        state TEXT,
        PRIMARY KEY (snapshot, folder, name)
    ) WITHOUT ROWID;

    CREATE TABLE open_steps (owner TEXT PRIMARY KEY, snapshot TEXT NOT NULL, scope TEXT NOT NULL, turn INTEGER);

    CREATE TABLE upkeep (at REAL NOT NULL, size INTEGER NOT NULL);
    INSERT INTO upkeep VALUES (0, 0);
    """,
]


class CopyIsGone(DeskhandError):
    def __init__(self) -> None:
        super().__init__("its saved copy is gone")


class Copies:
    def __init__(self, path: Path, limits: UndoSettings) -> None:
        self.database = Database(path, MIGRATIONS)
        self.limits = limits

    def size(self, connection: sqlite3.Connection) -> int:
        names = ("page_count", "freelist_count", "page_size")
        pages, free, page_size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
        return int((pages - free) * page_size)

    def room(self, connection: sqlite3.Connection) -> int:
        """Bytes that may still be added. Each passes through the journal, so it needs twice its size on disk."""
        spare = shutil.disk_usage(self.database.path.parent).free - self.limits.keep_free_mb * MB
        return int(min(self.limits.store_mb * MB - self.size(connection), spare // 2))

    def has(self, connection: sqlite3.Connection, digest: str) -> bool:
        return bool(connection.execute("SELECT 1 FROM pieces WHERE digest = ? LIMIT 1", (digest,)).fetchall())

    def put(self, connection: sqlite3.Connection, file: BinaryIO, room: int) -> tuple[str, int]:
        """Return the file's digest, or "" if it is new and over `room`, and the bytes that were added."""
        digest = hashlib.sha256()
        while data := file.read(_PIECE):
            digest.update(data)
        name, size = digest.hexdigest(), file.tell()
        if self.has(connection, name):
            return name, 0
        if size > room:
            return "", 0
        file.seek(0)
        check = hashlib.sha256()
        try:
            for number in range(size // _PIECE + 1):
                check.update(data := file.read(_PIECE))
                connection.execute("INSERT INTO pieces VALUES (?, ?, ?)", (name, number, data))
            if check.hexdigest() != name:
                raise OSError("it is being written to")
        except OSError:
            connection.execute("DELETE FROM pieces WHERE digest = ?", (name,))
            raise
        return name, size

    def read(self, digest: str) -> Iterator[bytes]:
        """Raises CopyIsGone, at the latest after the last piece, unless the copy is whole."""
        check = hashlib.sha256()
        with self.database.read() as connection:
            for (data,) in connection.execute("SELECT data FROM pieces WHERE digest = ? ORDER BY number", (digest,)):
                check.update(data)
                yield data
        if check.hexdigest() != digest:
            raise CopyIsGone
