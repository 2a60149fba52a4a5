"""Keeps the copies within their age and size. The oldest turns go first."""

import sqlite3
import time

from deskhand.undo.copies import MB, Copies
from deskhand.undo.journal import Journal

_DAY = 24 * 3600
_FULL, _ROOMY = 0.8, 0.6  # shares of the cap


def prune_if_due(copies: Copies, journal: Journal, in_use: str) -> None:
    """`in_use` names the snapshot to keep. Nothing is pruned while a step may be storing copies."""
    cap = copies.limits.store_mb * MB
    with copies.database.read() as connection:
        at, size_then = connection.execute("SELECT at, size FROM upkeep").fetchone()
        size = copies.size(connection)
    can_shrink = size > cap * _FULL and (size > size_then + cap / 50 or journal.expendable())
    if not (can_shrink or at < time.time() - _DAY):
        return
    with copies.database.write() as connection:
        if connection.execute("SELECT 1 FROM open_steps WHERE snapshot != ?", (in_use,)).fetchall():
            return
        oldest = time.time() - copies.limits.days * _DAY
        journal.forget(before=oldest)
        connection.execute("DELETE FROM snapshots WHERE used < ? AND name != ?", (oldest, in_use))
        _drop_unused(connection, journal)
        if copies.size(connection) > cap * _FULL:
            # Other folders' snapshots only save time, so they go before any turn does.
            connection.execute("DELETE FROM snapshots WHERE name != ?", (in_use,))
            _drop_unused(connection, journal)
            while copies.size(connection) > cap * _ROOMY and (turns := journal.expendable()):
                journal.forget(turns[: len(turns) // 10 + 1])
                _drop_unused(connection, journal)
        connection.execute("UPDATE upkeep SET at = ?, size = ?", (time.time(), copies.size(connection)))
    with copies.database.read() as connection:
        connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")


def _drop_unused(connection: sqlite3.Connection, journal: Journal) -> None:
    query = "SELECT DISTINCT digest FROM pieces EXCEPT SELECT json_extract(state, '$[4]') FROM entries"
    unused = {digest for (digest,) in connection.execute(query)} - journal.digests()
    connection.executemany("DELETE FROM pieces WHERE digest = ?", [(digest,) for digest in unused])
