"""What is at a path. These shapes are stored."""

import json
from typing import Literal, NamedTuple

# Why undo has no copy of something.
HISTORY = "version history"
DEPENDENCIES = "dependencies"
ONLINE = "online only"
UNREADABLE = "unreadable"
NO_ROOM = "no room to keep a copy"


class State(NamedTuple):
    kind: Literal["file", "link", "folder", "sealed"]  # a sealed folder is one that is never looked into
    mode: int = 0  # for a link, its form on Windows
    size: int = 0
    modified: int = 0  # nanoseconds
    content: str = ""  # a file's digest, a link's target, or the number on its disk of what has no copy
    gap: str = ""  # why there is no copy


class Change(NamedTuple):
    path: str
    before: State | None
    after: State | None


def same_content(one: State | None, other: State | None) -> bool:
    """A file with no copy is known by its size and time, which is enough to follow it through a move."""
    if one is None or other is None or one.kind != other.kind:
        return one is other
    if one.kind == "file" and (one.gap or other.gap):
        return (one.size, one.modified) == (other.size, other.modified)
    return one.content == other.content


def same(one: State | None, other: State | None) -> bool:
    return same_content(one, other) and (one is None or other is None or one.mode == other.mode)


def encode(state: State | None) -> str | None:
    return json.dumps(state) if state else None


def decode(text: str | None) -> State | None:
    return State(*json.loads(text)) if text else None
