"""Chooses what to take back, and leaves alone whatever someone else has changed since."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from deskhand.core.cancel import Cancel
from deskhand.core.errors import DeskhandError
from deskhand.undo.checkpoints import Checkpoints
from deskhand.undo.copies import Copies, CopyIsGone
from deskhand.undo.journal import Entry, Turn
from deskhand.undo.moves import find_moves
from deskhand.undo.restore import Restorer
from deskhand.undo.state import DEPENDENCIES, Change, State, same, same_content
from deskhand.undo.survey import Scope


@dataclass
class Outcome:
    turns: Sequence[Turn]
    restored: list[Change] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)  # left alone, but can be forced
    failures: dict[str, str] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)  # the new names of replaced files that have no copy

    @property
    def is_whole(self) -> bool:
        return not (self.conflicts or self.failures or any(turn.problem for turn in self.turns))


def choose(turns: Sequence[Turn], paths: Sequence[Path], *, everything: bool, again: bool) -> list[Turn]:
    """The newest turn with something left to take back, or all of them. `again` includes what was passed over."""

    def narrow(turn: Turn) -> Turn:
        turn = replace(turn, entries=[e for e in turn.entries if not e.undone_by and (again or not e.passed_over)])
        return replace(turn, entries=_bearing_on(paths, turn)) if paths else turn

    pending = [turn for turn in map(narrow, turns) if turn.entries or (turn.problem and not turn.passed_over)]
    return pending if everything else [turn for turn in pending if turn.problem or net_changes([turn])[0]][-1:]


def _bearing_on(paths: Sequence[Path], turn: Turn) -> list[Entry]:
    """A move is taken back at both ends, and a file with the folders that were deleted around it or made for it."""
    named = {e.change.path for e in turn.entries if any(map(Path(e.change.path).is_relative_to, paths))}
    moves = _moves_in([turn]).items()
    while other_ends := {end for move in moves if not named.isdisjoint(move) for end in move} - named:
        named |= other_ends
    above = _folders_above(named)
    still_used = _folders_above({entry.change.path for entry in turn.entries} - named - above)

    def goes_along(path: str, before: State | None, after: State | None) -> bool:
        return path in above and (not after or (not before and path not in still_used))

    return [entry for entry in turn.entries if entry.change.path in named or goes_along(*entry.change)]


def _folders_above(paths: Collection[str]) -> set[str]:
    return {str(folder) for path in paths for folder in Path(path).parents}


def _moves_in(turns: Sequence[Turn]) -> dict[str, str]:
    """Step by step too, for a file that was moved and then edited."""
    by_step = find_moves([entry.change for turn in turns for entry in turn.entries])
    return by_step | find_moves(net_changes(turns)[0].values())


def net_changes(turns: Sequence[Turn]) -> tuple[dict[str, Change], set[str]]:
    """Each path's change over these turns, and the paths in which someone else may have had a hand."""
    changes: dict[str, Change] = {}
    shared = set()
    for entry in (entry for turn in turns for entry in turn.entries):
        path, before, after = entry.change
        if (path in changes and not same(changes[path].after, before)) or (after and not entry.sure):
            shared.add(path)
        changes[path] = Change(path, changes[path].before if path in changes else before, after)
    return {path: change for path, change in changes.items() if not same(change.before, change.after)}, shared


def take_back(
    checkpoints: Checkpoints,
    turns: Sequence[Turn],
    force: Callable[[str], bool],
    cancel: Cancel,
) -> Outcome:
    """It is a step itself, so that it can be taken back too. `force` is asked about each conflict."""
    journal, last, outcome = checkpoints.journal, turns[-1], Outcome(turns)
    recorded, shared = net_changes(turns)
    is_redo = last.kind == "undo"
    own = journal.open_turn(last.conversation, last.workspace, last.label, "redo" if is_redo else "undo")
    fetch = {path for path, _, after in recorded.values() if not (after and after.gap)}
    answers: dict[str, bool] = {}
    while True:
        with checkpoints.step(own, Scope(list(recorded), deep=False), cancel, fetch) as step:
            if step.problem:
                raise DeskhandError(f"Nothing was restored, as today's files could not be saved first: {step.problem}.")
            wishes = (Change(path, step.states.get(path), wanted) for path, wanted, _ in recorded.values())
            todo = {wish.path: wish for wish in wishes if not same(wish.before, wish.after)}
            contested = [p for p, now, _ in todo.values() if (p in shared and now) or not same(now, recorded[p].after)]
            if answers.keys() >= set(contested):
                outcome.conflicts = [path for path in contested if not answers[path]]
                _restore(checkpoints.copies, todo, outcome)
                break
        # Between checkpoints, since a person may take long to answer, and may save a file meanwhile.
        answers |= {path: force(path) for path in contested if path not in answers}
    journal.record(own, [Change(spare, None, todo[path].before) for path, spare in outcome.kept.items()])
    outcome.restored = step.changes
    left: Collection[str] = {*outcome.conflicts, *outcome.failures}
    entries = [entry for turn in turns for entry in turn.entries]
    journal.settle(
        turns, [e for e in entries if e.change.path not in left], [e for e in entries if e.change.path in left], own
    )
    if is_redo and (overwritten := [change for change in step.changes if answers.get(change.path)]):
        journal.record(journal.open_turn(last.conversation, last.workspace, "Redone over later changes"), overwritten)
    return outcome


def _restore(copies: Copies, todo: dict[str, Change], outcome: Outcome) -> None:
    for path in outcome.conflicts:
        del todo[path]
    origins = _moves_in(outcome.turns)
    while True:
        moves = {to: source for to, source in find_moves(todo.values()).items() if _gap(todo[to].after)}
        lost = _without_copy(copies, todo, moves)
        if not (blocked := _not_to_be_removed(todo, moves, origins, lost, outcome) | _unsealed(todo, lost) | lost):
            break
        outcome.failures |= blocked
        for path in blocked:
            del todo[path]
    sources = set(moves.values())
    for path, now, wanted in list(todo.values()):
        if _gap(now) and path not in sources and not same_content(now, wanted):
            spare = outcome.kept[path] = _spare_name(Path(path))
            todo[spare], moves[spare] = Change(spare, None, now), path
    outcome.failures |= Restorer(copies, todo, moves).run()
    outcome.kept = {path: spare for path, spare in outcome.kept.items() if os.path.lexists(spare)}


def _without_copy(copies: Copies, todo: Mapping[str, Change], moves: Mapping[str, str]) -> dict[str, str]:
    lost = {}
    with copies.database.read() as connection:
        for path, now, wanted in todo.values():
            if not wanted or same_content(now, wanted) or path in moves:
                continue
            if wanted.gap:
                lost[path] = f"undo has no copy of it ({wanted.gap})"
            elif wanted.kind == "file" and not copies.has(connection, wanted.content):
                lost[path] = str(CopyIsGone())
    return lost


def _not_to_be_removed(
    todo: Mapping[str, Change],
    moves: Mapping[str, str],
    origins: Mapping[str, str],
    lost: Collection[str],
    outcome: Outcome,
) -> dict[str, str]:
    """What has no copy, and what may be the last form of something that is not coming back."""
    sources, left = set(moves.values()), {*outcome.conflicts, *outcome.failures, *lost}
    missing = next((path for path in lost if _gap(todo[path].after) != DEPENDENCIES), None)
    reasons = {}
    for path, now, wanted in todo.values():
        if not now or same_content(now, wanted) or path in sources or path in lost:
            continue
        if origins.get(path) in left:
            reasons[path] = f"it was moved from {os.path.basename(origins[path])}, and cannot go back"
        elif now.gap and not (wanted and now.kind == "file"):
            reasons[path] = f"undo deletes nothing that it has no copy of ({now.gap})"
        elif missing and now.kind == "file" and not wanted and path not in origins:
            reasons[path] = f"it may be all that is left of {os.path.basename(missing)}. To remove it, undo it by name"
    return reasons


def _unsealed(todo: Mapping[str, Change], lost: Collection[str]) -> dict[str, str]:
    """A sealed folder that was renamed or made readable shows as new files, which are not the turn's to remove."""
    sealed = {state.content: path for path in lost if (state := todo[path].after) and state.kind == "sealed"}
    reasons: dict[str, str] = {}
    for path, now, _ in sorted(todo.values(), key=lambda change: change.path) if sealed else ():
        if why := reasons.get(os.path.dirname(path)):
            reasons[path] = why
        elif now and now.kind == "folder":
            with suppress(OSError, KeyError):
                old = sealed[str(os.lstat(path).st_ino)]
                renamed = f"it seems to be {os.path.basename(old)} under a new name"
                reasons[path] = f"undo has no copy of it ({_gap(todo[old].after)})" if old == path else renamed
    return reasons


def _gap(state: State | None) -> str:
    return state.gap if state else ""


def _spare_name(path: Path) -> str:
    names = (path.with_name(f"{path.stem[:60]} (before undo {number}){path.suffix[:20]}") for number in count(1))
    return str(next(name for name in names if not os.path.lexists(name)))
