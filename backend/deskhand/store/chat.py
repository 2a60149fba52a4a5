"""One open conversation: the branch that the loop reads and extends."""

import sqlite3
import time
from collections.abc import Sequence

from deskhand.core.history import latest_summary
from deskhand.core.messages import Message
from deskhand.store import tree
from deskhand.store.conversations import Conversations, Record


class Chat:
    """Change the branch only under the conversation's lease, after `refresh`. Anyone may `post`."""

    def __init__(self, conversations: Conversations, record: Record) -> None:
        self._conversations = conversations
        self._database = conversations.database
        self.record = record
        self._leaf: tree.Node | None = None
        self._messages: list[Message] = []

    @property
    def messages(self) -> Sequence[Message]:
        return self._messages

    def refresh(self) -> None:
        """Catch up with what other processes have written."""
        self.record = self._conversations.get(self.record.id)
        with self._database.read() as connection:
            leaf = tree.leaves(connection, self.record.key)[self.record.branch]
            if leaf != (self._leaf.key if self._leaf else None):
                nodes = tree.path(connection, leaf, recent=True)
                self._leaf, self._messages = nodes[-1] if nodes else None, [node.message for node in nodes]

    def commit(self, message: Message) -> Message:
        with self._database.write() as connection:
            nodes = self._append(connection, [message])
        return self._adopt(nodes)[0]

    def post(self, message: Message) -> None:
        """Leave a message for whoever runs the conversation, now or next."""
        with self._database.write() as connection:
            query = "INSERT INTO inbox (conversation, body) VALUES (?, ?)"
            connection.execute(query, (self.record.key, tree.encode(message)))

    def has_mail(self) -> bool:
        with self._database.read() as connection:
            return bool(connection.execute("SELECT 1 FROM inbox WHERE conversation = ?", (self.record.key,)).fetchall())

    def take_inbox(self) -> list[Message]:
        if not self.has_mail():
            return []
        with self._database.write() as connection:
            rows = connection.execute("SELECT body FROM inbox WHERE conversation = ? ORDER BY key", (self.record.key,))
            nodes = self._append(connection, [tree.decode(body) for (body,) in rows.fetchall()])
            connection.execute("DELETE FROM inbox WHERE conversation = ?", (self.record.key,))
        return self._adopt(nodes)

    def rewind(self, length: int) -> str:
        """Keep the first `length` messages on this branch. Return the new branch that keeps them all."""
        key, branch = self.record.key, self.record.branch
        with self._database.write() as connection:
            nodes = tree.path(connection, tree.leaves(connection, key)[branch])
            kept_as = tree.spare_name(connection, key, f"{branch}-edit")
            tree.set_leaf(connection, key, kept_as, nodes[-1] if nodes else None)
            tree.set_leaf(connection, key, branch, nodes[length - 1] if length else None)
        self.refresh()
        return kept_as

    def switch(self, branch: str) -> None:
        self._conversations.messages(self.record, branch)  # refuses an unknown name
        with self._database.write() as connection:
            connection.execute("UPDATE conversations SET branch = ? WHERE key = ?", (branch, self.record.key))
        self.refresh()

    def read_blob(self, digest: str) -> bytes:
        return self._conversations.blobs.read(digest)

    def seen_version(self, path: str) -> str | None:
        with self._database.read() as connection:
            query = "SELECT version FROM seen_files WHERE conversation = ? AND path = ?"
            rows = connection.execute(query, (self.record.key, path)).fetchall()
        return rows[0][0] if rows else None

    def note_seen(self, path: str, version: str) -> None:
        with self._database.write() as connection:
            connection.execute("REPLACE INTO seen_files VALUES (?, ?, ?)", (self.record.key, path, version))

    def _append(self, connection: sqlite3.Connection, messages: Sequence[Message]) -> list[tree.Node]:
        nodes, leaf = [], self._leaf
        for message in messages:
            nodes.append(leaf := tree.insert(connection, self.record.key, leaf, message))
        tree.set_leaf(connection, self.record.key, self.record.branch, leaf)
        connection.execute("UPDATE conversations SET updated = ? WHERE key = ?", (time.time(), self.record.key))
        return nodes

    def _adopt(self, nodes: Sequence[tree.Node]) -> list[Message]:
        """Take in what a transaction wrote, once it has committed."""
        added = [node.message for node in nodes]
        self._leaf = nodes[-1] if nodes else self._leaf
        self._messages = [*self._messages, *added]
        if summary := latest_summary(added):
            self._messages = [message for message in self._messages if message.position > summary.through]
        return added
