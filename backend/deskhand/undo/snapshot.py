"""The last known state of a tree. Only what has a new stamp is read again."""

import json
import os
import sqlite3
import stat
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Collection
from contextlib import suppress

from deskhand.core.cancel import Cancel
from deskhand.settings.config import UndoSettings
from deskhand.system import disk
from deskhand.system.stamps import Listing, Stamp, is_recent
from deskhand.undo.closed import held_open, is_closed
from deskhand.undo.copies import MB, Copies
from deskhand.undo.moves import find_moves
from deskhand.undo.state import NO_ROOM, ONLINE, UNREADABLE, Change, State, decode, encode, same
from deskhand.undo.survey import Scope, survey

_NOTHING = Listing()
_BATCH_SECONDS = 0.5  # other processes wait this long for the store at most, but for one large file


def too_large(limits: UndoSettings, size: int) -> str:
    return f"over {limits.file_mb:g} MB" if size > limits.file_mb * MB else ""


class Snapshot:
    """It mirrors its rows in the store, so the next process starts warm, and can close a step that a crash cut."""

    def __init__(self, copies: Copies, name: str, scope: Scope, skipped: Collection[str]) -> None:
        self.name, self.scope = name, scope
        self.copies, self._skipped = copies, skipped
        self._version: str | None = None
        self._listings: dict[str, Listing] = {}
        self._unsaved: list[tuple[str, str]] = []
        self.states: dict[str, State] = {}
        self.gaps: dict[str, str] = {}  # what has no copy, and why
        self._held = 0  # bytes of the files that have one
        self._room = 0
        self._true_modes: dict[str, int] = {}  # of the folders that are held open

    def load(self, connection: sqlite3.Connection) -> bool:
        """Catch up with other processes. Tell whether the store has this snapshot."""
        row = connection.execute("SELECT key, version FROM snapshots WHERE name = ?", (self.name,)).fetchone()
        if row and row["version"] == self._version:
            return True
        listings: dict[str, Listing] = defaultdict(Listing)
        self.states, self.gaps, self._held, self._unsaved = {}, {}, 0, []
        query = """
            SELECT folder, name, stamp, state, EXISTS (SELECT 1 FROM pieces WHERE digest = json_extract(state, '$[4]'))
            FROM entries WHERE snapshot = ?
        """
        for folder, name, stamp, text, has_copy in connection.execute(query, (row and row["key"],)):
            folder, name, state = os.fsdecode(folder), os.fsdecode(name), decode(text)
            is_lost = state and state.kind == "file" and not state.gap and not has_copy
            listings[folder][name] = tuple(json.loads(stamp)) if stamp and not is_lost else None
            self._set(os.path.join(folder, name), state)
        self._listings, self._version = dict(listings), row and row["version"]
        return bool(row)

    def refresh(self, cancel: Cancel, fetch: Collection[str] = ()) -> list[Change]:
        """Bring it up to date, and tell what differs. Online-only files are downloaded only if named in `fetch`."""
        with held_open(self.scope.roots if self.scope.restoring else ()) as self._true_modes:
            return self._refresh(cancel, fetch)

    def conclude(self) -> list[Change]:
        """What a step changed, even if it was interrupted, and even in folders that it then closed."""
        changes = {change.path: change for change in self.refresh(Cancel())}
        closed: set[str] = set()
        while True:
            with held_open(closed) as self._true_modes:
                for path, before, after in self._refresh(Cancel(), ()) if closed else ():
                    changes[path] = Change(path, changes[path].before if path in changes else before, after)
                folders = (path for path, _, after in changes.values() if after and after.kind in ("folder", "sealed"))
                more = set(filter(is_closed, folders))
            if more:  # what was closed before the step, and only moved by it, stays unread
                more -= find_moves(changes.values()).keys()
            if more <= closed:
                return [change for _, change in sorted(changes.items()) if not same(change.before, change.after)]
            closed |= more

    def _refresh(self, cancel: Cancel, fetch: Collection[str]) -> list[Change]:
        started = time.time_ns()
        found = survey(self.scope, self._listings, self._skipped)
        stale: list[tuple[int, str, str]] = []
        for folder in found.listings.keys() | self._listings.keys():
            now, then = found.listings.get(folder, _NOTHING), self._listings.get(folder, _NOTHING)
            if now is not then:
                names = {name for name, _ in now.items() ^ then.items()}
                stale += [((now.get(name) or (0, 0))[1], folder, name) for name in names]
        self._listings = found.listings
        if not stale:
            return []
        self._version = None  # until it is saved, so that a failure makes the next load start afresh
        before = {path: self.states.get(path) for path in (os.path.join(folder, name) for _, folder, name in stale)}
        for path in before:
            self._set(path, None)
        queue = deque(sorted(stale))  # the smallest first, so that most files fit
        while queue:
            with self.copies.database.write() as connection:
                self._room, deadline = self.copies.room(connection), time.monotonic() + _BATCH_SECONDS
                while queue and time.monotonic() < deadline:
                    cancel.check()
                    _, folder, name = queue.popleft()
                    self._unsaved.append((folder, name))
                    if name in (listing := self._listings.get(folder, _NOTHING)):
                        path = os.path.join(folder, name)
                        self._set(path, self._capture(connection, path, found.sealed, path in fetch, before[path]))
                        if not _is_settled(listing[name], self.states.get(path), started):
                            listing[name] = None
        changes = (Change(path, state, self.states.get(path)) for path, state in sorted(before.items()))
        return [change for change in changes if not same(change.before, change.after)]

    def save(self, connection: sqlite3.Connection) -> None:
        if self._version and not self._unsaved:
            return
        self._version = uuid.uuid4().hex
        upsert = """
            INSERT INTO snapshots (name, version, used) VALUES (:name, :version, :now)
            ON CONFLICT (name) DO UPDATE SET version = :version, used = :now
        """
        connection.execute(upsert, {"name": self.name, "version": self._version, "now": time.time()})
        (key,) = connection.execute("SELECT key FROM snapshots WHERE name = ?", (self.name,)).fetchone()
        for folder, name in self._unsaved:
            place = (key, os.fsencode(folder), os.fsencode(name))
            if name in (listing := self._listings.get(folder, _NOTHING)):
                stamp, state = listing[name], encode(self.states.get(os.path.join(folder, name)))
                connection.execute(
                    "REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", (*place, stamp and json.dumps(stamp), state)
                )
            else:
                connection.execute("DELETE FROM entries WHERE snapshot = ? AND folder = ? AND name = ?", place)
        self._unsaved = []

    def _set(self, path: str, state: State | None) -> None:
        if old := self.states.pop(path, None):
            self._held -= 0 if self.gaps.pop(path, None) else old.size
        if state:
            self.states[path] = state
            self._held += 0 if state.gap else state.size
            if state.gap:
                self.gaps[path] = state.gap

    def _capture(
        self, connection: sqlite3.Connection, path: str, sealed: dict[str, str], fetch: bool, old: State | None
    ) -> State | None:
        try:
            status = os.lstat(path)
            if disk.is_link(status):
                return State("link", disk.link_form(status), content=os.readlink(path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            return old or State("sealed", gap=UNREADABLE)
        if path in sealed:
            return State("sealed", content=str(status.st_ino), gap=sealed[path]) if sealed[path] else None
        if stat.S_ISDIR(status.st_mode):
            return State("folder", self._true_modes.get(path, stat.S_IMODE(status.st_mode)))
        if not stat.S_ISREG(status.st_mode):
            return None
        file = State("file", stat.S_IMODE(status.st_mode), status.st_size, status.st_mtime_ns, str(status.st_ino))
        # A workspace gets half of the store, which leaves room for its past.
        no_share = self.scope.exact and self._held + file.size > self.copies.limits.store_mb * MB / 2
        online = disk.is_online_only(status) and not fetch
        if gap := too_large(self.copies.limits, file.size) or (ONLINE if online else NO_ROOM if no_share else ""):
            return file._replace(gap=gap)
        with suppress(OSError), open(path, "rb", buffering=0) as opened:
            digest, added = self.copies.put(connection, opened, self._room)
            self._room -= added
            return file._replace(content=digest) if digest else file._replace(gap=NO_ROOM)
        return file._replace(gap=UNREADABLE)


def _is_settled(stamp: Stamp | None, state: State | None, now: int) -> bool:
    """Whether it need not be looked at again until it has a new stamp."""
    if stamp is None or (state and state.gap in (NO_ROOM, UNREADABLE)):
        return False
    return stat.S_ISDIR(stamp[0]) or not is_recent(stamp, now)
