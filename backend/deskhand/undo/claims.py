"""Steps on the same files take turns, across processes, so that none is credited with another's changes."""

import json
import os
import sqlite3
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path

from filelock import FileLock, Timeout

from deskhand.core.cancel import Cancel
from deskhand.core.errors import DeskhandError
from deskhand.undo.copies import Copies
from deskhand.undo.journal import Journal
from deskhand.undo.pruning import prune_if_due
from deskhand.undo.snapshot import Snapshot
from deskhand.undo.survey import Scope, TooMany


class Claims:
    """A claim is a row. Its owner holds a file lock while it lives, which tells a slow step from a dead one."""

    def __init__(self, locks: Path, journal: Journal, skipped: Collection[str]) -> None:
        self._locks, self._journal, self._skipped = locks, journal, skipped
        self.owner = uuid.uuid4().hex
        self._alive = self._lock(self.owner)

    @contextmanager
    def holding(self, snapshot: Snapshot, cancel: Cancel) -> Iterator[None]:
        if not self._alive.is_locked:
            self._alive.acquire()
        while not self._claim(snapshot):
            cancel.sleep(0.05)
        try:
            yield
        finally:
            # If this fails, our next claim clears it.
            with suppress(DeskhandError), snapshot.copies.database.write() as connection:
                snapshot.save(connection)
                _release(connection, self.owner)

    def begin(self, snapshot: Snapshot, turn: int | None) -> None:
        """From here on, what differs from the snapshot is the turn's doing."""
        with snapshot.copies.database.write() as connection:
            snapshot.save(connection)
            connection.execute("UPDATE open_steps SET turn = ? WHERE owner = ?", (turn, self.owner))

    def close_crashed(self, copies: Copies) -> None:
        """Give a step whose process died its changes so far, and have its half-taken checkpoint cleared."""
        with copies.database.read() as connection:
            others = connection.execute("SELECT owner FROM open_steps WHERE owner != ?", (self.owner,)).fetchall()
        for (owner,) in others:
            with suppress(Timeout):
                with self._lock(owner) as lock:
                    self._close_step(copies, owner)
                _discard(lock)

    def close(self) -> None:
        self._alive.release(force=True)
        _discard(self._alive)

    def _lock(self, owner: str) -> FileLock:
        return FileLock(self._locks / f"{owner}.undo", timeout=0, thread_local=False)

    def _claim(self, snapshot: Snapshot) -> bool:
        self.close_crashed(snapshot.copies)
        if not snapshot.scope.restoring:  # it would drop the very copies that are wanted
            prune_if_due(snapshot.copies, self._journal, snapshot.name)
        with snapshot.copies.database.write() as connection:
            _release(connection, self.owner)
            for (scope,) in connection.execute("SELECT scope FROM open_steps").fetchall():
                if _overlap(snapshot.scope.roots, Scope(*json.loads(scope)).roots):
                    return False
            row = (self.owner, snapshot.name, json.dumps(astuple(snapshot.scope)))
            connection.execute("INSERT INTO open_steps VALUES (?, ?, ?, NULL)", row)
            snapshot.load(connection)
        return True

    def _close_step(self, copies: Copies, owner: str) -> None:
        with copies.database.read() as connection:
            if not (rows := connection.execute("SELECT * FROM open_steps WHERE owner = ?", (owner,)).fetchall()):
                return
            _, name, scope, turn = rows[0]
            snapshot = Snapshot(copies, name, Scope(*json.loads(scope)), self._skipped)
            has_before = snapshot.load(connection)
        if turn and has_before:
            try:
                self._journal.record(turn, snapshot.conclude(), sure=False)
            except TooMany as error:
                self._journal.note_problem(turn, str(error))
        with copies.database.write() as connection:
            _release(connection, owner)
            connection.execute("UPDATE upkeep SET at = 0")


def _discard(lock: FileLock) -> None:
    with suppress(OSError):
        os.unlink(lock.lock_file)


def _release(connection: sqlite3.Connection, owner: str) -> None:
    connection.execute("DELETE FROM open_steps WHERE owner = ?", (owner,))
    connection.execute("DELETE FROM snapshots WHERE name = ?", (owner,))


def _overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    def holds(outer: Sequence[str], inner: Sequence[str]) -> bool:
        tops = set(map(Path, outer))
        return any(not tops.isdisjoint((path, *path.parents)) for path in map(Path, inner))

    return holds(ours, theirs) or holds(theirs, ours)
