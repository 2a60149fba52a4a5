"""A conversation's messages form a tree, and a branch is a name for a leaf. These run inside a transaction."""

import sqlite3
from dataclasses import dataclass, replace
from functools import cache

from pydantic import TypeAdapter

from deskhand.core.messages import Message, Summary
from deskhand.store import words


@cache
def _codec() -> TypeAdapter[Message]:
    return TypeAdapter(Message)


# Walks from a leaf towards the root, and with :recent stops where a summary takes over.
_PATH = """
    WITH RECURSIVE path (key, parent, position, floor) AS (
        SELECT key, parent, position, coalesce(summarises, -1) FROM messages WHERE key = :leaf
        UNION ALL
        SELECT m.key, m.parent, m.position, max(path.floor, coalesce(m.summarises, -1))
        FROM path JOIN messages m ON m.key = path.parent
        WHERE NOT :recent OR m.position > path.floor
    )
    SELECT key, body FROM path JOIN messages USING (key)
"""


@dataclass(frozen=True)
class Node:
    key: int
    message: Message


def encode(message: Message) -> str:
    return _codec().dump_json(message, exclude_none=True).decode()


def decode(body: str) -> Message:
    return _codec().validate_json(body)


def insert(connection: sqlite3.Connection, conversation: int, parent: Node | None, message: Message) -> Node:
    message = replace(message, position=parent.message.position + 1 if parent else 0)
    summarises = next((part.through for part in message.parts if isinstance(part, Summary)), None)
    key = connection.execute(
        "INSERT INTO messages (conversation, parent, position, summarises, body) VALUES (?, ?, ?, ?, ?)",
        (conversation, parent.key if parent else None, message.position, summarises, encode(message)),
    ).lastrowid
    assert key
    if text := words.searchable(message):
        words.index(connection, key, text)
    for image in message.images:
        connection.execute("INSERT OR IGNORE INTO blob_uses VALUES (?, ?)", (conversation, image.blob))
    return Node(key, message)


def leaves(connection: sqlite3.Connection, conversation: int) -> dict[str, int | None]:
    return dict(
        connection.execute("SELECT name, leaf FROM branches WHERE conversation = ?", (conversation,)).fetchall()
    )


def set_leaf(connection: sqlite3.Connection, conversation: int, branch: str, leaf: Node | None) -> None:
    connection.execute("REPLACE INTO branches VALUES (?, ?, ?)", (conversation, branch, leaf.key if leaf else None))


def path(connection: sqlite3.Connection, leaf: int | None, *, recent: bool = False) -> list[Node]:
    """A branch's messages, oldest first. With `recent`, only those that no summary stands in for."""
    rows = connection.execute(_PATH, {"leaf": leaf, "recent": recent}).fetchall()
    return sorted((Node(key, decode(body)) for key, body in rows), key=lambda node: node.key)


def page(connection: sqlite3.Connection, last: int | None, count: int, before: int | None = None) -> list[Node]:
    """Up to `count` messages that end with the one keyed `last` or, on the way up from it, before a position."""
    query = """
        WITH RECURSIVE path (key, parent, position, floor) AS (
            SELECT key, parent, position, min(position + 1, coalesce(:before, position + 1)) - :count
            FROM messages WHERE key = :last
            UNION ALL
            SELECT m.key, m.parent, m.position, floor FROM path JOIN messages m ON m.key = path.parent
            WHERE m.position >= floor
        )
        SELECT key, body FROM path JOIN messages USING (key) WHERE path.position < floor + :count ORDER BY key
    """
    rows = connection.execute(query, {"last": last, "count": count, "before": before})
    return [Node(key, decode(body)) for key, body in rows]


def belongs(connection: sqlite3.Connection, key: int, conversation: int) -> bool:
    return bool(
        connection.execute("SELECT 1 FROM messages WHERE key = ? AND conversation = ?", (key, conversation)).fetchall()
    )


def spare_name(connection: sqlite3.Connection, conversation: int, stem: str) -> str:
    taken = leaves(connection, conversation)
    return next(name for number in range(len(taken) + 1) if (name := f"{stem}-{number}") not in taken)
