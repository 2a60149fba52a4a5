"""Creating, finding, listing and deleting conversations. None of this reads a whole one, except a fork."""

import json
import re
import secrets
import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from deskhand.core.errors import InputError
from deskhand.core.messages import Json, Message, well_formed
from deskhand.store import tree, words
from deskhand.store.database import Database
from deskhand.system.blobs import Blobs

_COLUMNS = """
    SELECT c.*, coalesce(m.position + 1, 0) AS length FROM conversations c
    LEFT JOIN branches b ON b.conversation = c.key AND b.name = c.branch
    LEFT JOIN messages m ON m.key = b.leaf
"""
_MATCHES = """
    SELECT coalesce(m.conversation, -words.rowid) AS key, max(words.rowid) AS message
    FROM words LEFT JOIN messages m ON m.key = words.rowid WHERE words MATCH ? GROUP BY 1
"""
MAX_TITLE = 200


class NoSuchConversation(InputError):
    def __init__(self, conversation_id: str) -> None:
        super().__init__(f"There is no conversation {conversation_id!r}. `deskhand chats list` shows them.")


@dataclass(frozen=True)
class Record:
    key: int
    id: str
    title: str
    title_is_final: bool
    workspace: Path
    options: Json  # the model, tools and so on that it last ran with
    branch: str
    origin: str | None  # the program that it was imported from
    created: datetime
    updated: datetime
    length: int

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Record":
        times = {name: datetime.fromtimestamp(row[name], UTC) for name in ("created", "updated")}
        parsed = {"workspace": Path(row["workspace"]), "options": json.loads(row["options"]), **times}
        return cls(**{**dict(row), **parsed, "title_is_final": bool(row["title_is_final"])})


def check_name(name: str, kind: str = "conversation id") -> str:
    """Ids and branch names become file names on export, so they follow file names' rules."""
    fits = name == well_formed(name) and 0 < len(name.encode()) <= 249
    if not fits or name == "." or ".." in name or re.search(r"[/\\\x00-\x1f]", name):
        raise InputError(f"Invalid {kind}: use 1 to 249 bytes, without slashes, '..' or control characters.")
    return name


def insert_conversation(
    connection: sqlite3.Connection,
    conversation_id: str | None,
    workspace: Path,
    options: Json,
    origin: str | None = None,
) -> int:
    conversation_id = check_name(conversation_id or f"{datetime.now().astimezone():%Y-%m-%d}-{secrets.token_hex(4)}")
    try:
        key = connection.execute(
            "INSERT INTO conversations (id, workspace, options, origin, created, updated) VALUES (?, ?, ?, ?, ?, ?)",
            (conversation_id, str(workspace), json.dumps(options), origin, time.time(), time.time()),
        ).lastrowid
    except sqlite3.IntegrityError:
        raise InputError(f"A conversation {conversation_id!r} already exists.") from None
    assert key
    tree.set_leaf(connection, key, "main", None)
    return key


def write_title(connection: sqlite3.Connection, key: int, title: str, *, final: bool, by_user: bool = False) -> None:
    """A final title gives way only to the user's."""
    title = " ".join(well_formed(title).split())[:MAX_TITLE]
    query = "UPDATE conversations SET title = ?, title_is_final = ? WHERE key = ? AND (? OR NOT title_is_final)"
    if connection.execute(query, (title, final, key, by_user)).rowcount:
        words.index(connection, -key, title)


class Conversations:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self.database = database
        self.blobs = blobs

    def create(self, conversation_id: str | None, workspace: Path, options: Json) -> Record:
        with self.database.write() as connection:
            key = insert_conversation(connection, conversation_id, workspace, options)
        return self.by_key(key)

    def find(self, conversation_id: str) -> Record | None:
        return next(iter(self._select("WHERE c.id = ?", well_formed(conversation_id))), None)

    def get(self, conversation_id: str) -> Record:
        if not (record := self.find(conversation_id)):
            raise NoSuchConversation(conversation_id)
        return record

    def by_key(self, key: int) -> Record:
        return self._select("WHERE c.key = ?", key)[0]

    def newest(self, limit: int, workspace: Path | None = None) -> list[Record]:
        where, values = ("WHERE c.workspace = ?", [str(workspace)]) if workspace else ("", [])
        return self._select(f"{where} ORDER BY c.updated DESC, c.key DESC LIMIT ?", *values, limit)

    def search(self, query: str, limit: int) -> list[tuple[Record, str]]:
        """Conversations whose title or any message has every word, newest first, each with a passage."""
        if not (expression := words.match_expression(well_formed(query))):
            return []
        newest = f"""
            SELECT key, message FROM ({_MATCHES}) JOIN conversations USING (key) ORDER BY updated DESC LIMIT ?
        """
        found = []
        with self.database.read() as connection:
            for key, message in connection.execute(newest, (expression, limit)).fetchall():
                row = connection.execute("SELECT body FROM messages WHERE key = ?", (message,)).fetchone()
                passage = words.snippet(words.searchable(tree.decode(row[0])), query) if row else ""
                found += [(record, passage) for record in self._select("WHERE c.key = ?", key)]
        return found

    def branches(self, record: Record) -> list[str]:
        with self.database.read() as connection:
            return list(tree.leaves(connection, record.key))

    def messages(self, record: Record, branch: str | None = None) -> list[Message]:
        """A whole branch, summarised messages included."""
        with self.database.read() as connection:
            leaves = tree.leaves(connection, record.key)
            if (branch := branch or record.branch) not in leaves:
                raise InputError(f"{record.id} has no branch {branch!r}. It has: {', '.join(leaves)}.")
            return [node.message for node in tree.path(connection, leaves[branch])]

    def rename(self, record: Record, title: str) -> None:
        if not title.strip():
            raise InputError("A title cannot be blank.")
        with self.database.write() as connection:
            write_title(connection, record.key, title, final=True, by_user=True)

    def suggest_title(self, record: Record, title: str, *, final: bool) -> None:
        with self.database.write() as connection:
            write_title(connection, record.key, title, final=final)

    def configure(self, record: Record, workspace: Path, options: Json) -> None:
        with self.database.write() as connection:
            query = "UPDATE conversations SET workspace = ?, options = ? WHERE key = ?"
            connection.execute(query, (str(workspace), json.dumps(options), record.key))

    def fork(self, record: Record, new_id: str | None = None, length: int | None = None) -> Record:
        """Copy the current branch, or its first `length` messages, into a new conversation."""
        messages = self.messages(record)[:length]
        with self.database.write() as connection:
            key = insert_conversation(connection, new_id, record.workspace, record.options)
            leaf = None
            for message in messages:
                leaf = tree.insert(connection, key, leaf, message)
            tree.set_leaf(connection, key, "main", leaf)
            write_title(connection, key, record.title, final=record.title_is_final)
            query = "INSERT INTO seen_files SELECT ?, path, version FROM seen_files WHERE conversation = ?"
            connection.execute(query, (key, record.key))
        return self.by_key(key)

    def delete(self, record: Record) -> None:
        """Remove a conversation, and the images that no other uses. Its cost stays in the totals."""
        with self.database.write() as connection:
            own = "SELECT blob FROM blob_uses GROUP BY blob HAVING count(*) = 1 AND max(conversation) = ?"
            unused = [digest for (digest,) in connection.execute(own, (record.key,))]
            indexed = "SELECT key FROM messages WHERE conversation = :key UNION SELECT -:key"
            connection.execute(f"DELETE FROM words WHERE rowid IN ({indexed})", {"key": record.key})
            connection.execute("DELETE FROM conversations WHERE key = ?", (record.key,))
        for digest in unused:
            self.blobs.path(digest).unlink(missing_ok=True)

    def _select(self, clause: str, *values: object) -> list[Record]:
        with self.database.read() as connection:
            return [Record.of(row) for row in connection.execute(f"{_COLUMNS} {clause}", values)]
