"""One open conversation: the branch that the loop reads and extends."""

import sqlite3
from collections.abc import Sequence

from deskhand.core.history import latest_summary
from deskhand.core.messages import Message
from deskhand.store import tree
from deskhand.store.conversations import Conversations, Record
from deskhand.store.inbox import Inbox


class Chat:
    """Change the branch only under the conversation's lease, after `refresh`. Anyone may post to its inbox."""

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

    @property
    def inbox(self) -> Inbox:
        return Inbox(self._conversations, self.record)

    def has_mail(self) -> bool:
        """Whether a message is due."""
        with self._database.read() as connection:
            query = "SELECT 1 FROM inbox WHERE conversation = ? AND NOT queued"
            return bool(connection.execute(query, (self.record.key,)).fetchall())

    def take_inbox(self) -> list[Message]:
        if not self.has_mail():
            return []
        with self._database.write() as connection:
            nodes = self._append(connection, self.inbox.take(connection))
        return self._adopt(nodes)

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
        return self._conversations.extend(connection, self.record, self.record.branch, self._leaf, messages)

    def _adopt(self, nodes: Sequence[tree.Node]) -> list[Message]:
        """Take in what a transaction wrote, once it has committed."""
        added = [node.message for node in nodes]
        self._leaf = nodes[-1] if nodes else self._leaf
        self._messages = [*self._messages, *added]
        if summary := latest_summary(added):
            self._messages = [message for message in self._messages if message.position > summary.through]
        return added
