"""Tells a move from a deletion and an addition that have nothing to do with each other."""

import os
from collections.abc import Collection
from itertools import product

from deskhand.undo.state import Change, State, same_content


def find_moves(changes: Collection[Change]) -> dict[str, str]:
    """For each path that gets what another loses, that other. Look-alikes are paired by the best likeness first."""
    altered = [change for change in changes if not same_content(change.before, change.after)]
    leaving = [(path, state) for path, state, _ in altered if state and state.kind != "folder"]
    arriving = [(path, state) for path, _, state in altered if state and state.kind != "folder"]
    moves: dict[str, str] = {}
    for by_content, by_name in product((True, False), repeat=2):
        taken = set(moves.values())
        places: dict[object, list[str]] = {}
        for path, state in leaving:
            if path not in taken:
                places.setdefault(_likeness(path, state, by_content, by_name), []).append(path)
        for path, state in arriving:
            found = places.get(_likeness(path, state, by_content, by_name), [])
            if found[-1:] == [path]:  # over several steps, a path may lose what it got
                found.reverse()
            if found and found[-1] != path and path not in moves and (by_content or state.gap):
                moves[path] = found.pop()
    return moves


def _likeness(path: str, state: State, by_content: bool, by_name: bool) -> object:
    content = (by_content or state.kind != "file") and state.content
    return state.kind, state.size, state.modified, content, by_name and os.path.basename(path)
