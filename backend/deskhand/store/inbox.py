"""Messages that wait for a conversation's run: to steer it at its next step, or queued for after its answer."""

import sqlite3
from dataclasses import dataclass

from deskhand.core.errors import NotFound
from deskhand.core.messages import Message
from deskhand.store import tree
from deskhand.store.conversations import Conversations, Record
from deskhand.store.feed import Changed


@dataclass(frozen=True)
class Waiting:
    id: int
    message: Message
    queued: bool


@dataclass(frozen=True)
class Inbox:
    conversations: Conversations
    record: Record

    def post(self, message: Message) -> None:
        """With no run, it waits for the next."""
        with self.conversations.database.write() as connection:
            self._insert(connection, message, queued=False)

    def offer(self, message: Message, *, queued: bool = False) -> bool:
        """Post it only if a run is under way, which will then see it before it ends with an answer."""
        with self.conversations.database.write() as connection:
            query = "SELECT 1 FROM runs WHERE conversation = ? AND state != 'failed'"
            if is_running := bool(connection.execute(query, (self.record.key,)).fetchall()):
                self._insert(connection, message, queued=queued)
        return is_running

    def waiting(self, connection: sqlite3.Connection) -> list[Waiting]:
        rows = connection.execute("SELECT * FROM inbox WHERE conversation = ? ORDER BY key", (self.record.key,))
        return [Waiting(row["key"], tree.decode(row["body"]), bool(row["queued"])) for row in rows]

    def read(self) -> list[Waiting]:
        with self.conversations.database.read() as connection:
            return self.waiting(connection)

    def take(self, connection: sqlite3.Connection) -> list[Message]:
        if due := [each.message for each in self.waiting(connection) if not each.queued]:
            connection.execute("DELETE FROM inbox WHERE conversation = ? AND NOT queued", (self.record.key,))
            self._changed(connection)
        return due

    def advance(self, connection: sqlite3.Connection, after: int) -> bool:
        """Tell whether any message came after that id. If so, make the queue's first due, unless one is."""
        waiting = sorted(self.waiting(connection), key=lambda each: each.queued)
        if has_mail := any(each.id > after for each in waiting):
            connection.execute("UPDATE inbox SET queued = 0 WHERE key = ?", (waiting[0].id,))
        return has_mail

    def change(self, key: int, new: Waiting | None) -> None:
        """Replace a waiting message or, with None, withdraw it."""
        with self.conversations.database.write() as connection:
            query = "SELECT 1 FROM inbox WHERE key = ? AND conversation = ?"
            if not connection.execute(query, (key, self.record.key)).fetchall():
                raise NotFound("That message is not waiting any more.")
            if new:
                query = "UPDATE inbox SET body = ?, queued = ? WHERE key = ?"
                connection.execute(query, (tree.encode(new.message), new.queued, key))
            else:
                connection.execute("DELETE FROM inbox WHERE key = ?", (key,))
            self._changed(connection)

    def _insert(self, connection: sqlite3.Connection, message: Message, *, queued: bool) -> None:
        values = (self.record.key, tree.encode(message), queued)
        connection.execute("INSERT INTO inbox (conversation, body, queued) VALUES (?, ?, ?)", values)
        self._changed(connection)

    def _changed(self, connection: sqlite3.Connection) -> None:
        self.conversations.feed.write(connection, self.record.id, Changed("queue"))
