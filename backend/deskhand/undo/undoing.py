"""Chooses what to take back, and leaves alone whatever someone else has changed since."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from deskhand.core.cancel import Cancel
from deskhand.core.errors import DeskhandError
from deskhand.undo.checkpoints import Checkpoints
from deskhand.undo.copies import CopyIsGone
from deskhand.undo.journal import Entry, Turn
from deskhand.undo.restore import Restorer, find_moves
from deskhand.undo.state import Change, State, same, same_content
from deskhand.undo.survey import Scope


@dataclass
class Outcome:
    turns: Sequence[Turn]
    restored: list[Change] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)  # left alone, but can be forced
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return not (self.conflicts or self.failures or any(turn.problem for turn in self.turns))


def choose(turns: Sequence[Turn], paths: Sequence[Path], *, everything: bool, again: bool) -> list[Turn]:
    """The newest turn with something left to take back, or all of them. `again` includes what was passed over."""

    def is_wanted(entry: Entry) -> bool:
        path = Path(entry.change.path)
        # A file cannot come back without the folders that were deleted around it.
        named = any(path.is_relative_to(p) or (path in p.parents and not entry.change.after) for p in paths)
        return not entry.undone_by and (again or not entry.passed_over) and (named or not paths)

    narrowed = [replace(turn, entries=list(filter(is_wanted, turn.entries))) for turn in turns]
    pending = [turn for turn in narrowed if turn.entries or (turn.problem and not turn.passed_over)]
    return pending if everything else pending[-1:]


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
    with checkpoints.step(own, Scope(list(recorded), deep=False), cancel, recorded) as step:
        if step.problem:
            raise DeskhandError(f"Nothing was restored, as today's files could not be saved first: {step.problem}.")
        todo: dict[str, Change] = {}
        forced = set()
        for path, wanted, left_as in recorded.values():
            if same(now := step.states.get(path), wanted):
                continue
            if (path in shared and now) or not same(now, left_as):
                if not force(path):
                    outcome.conflicts.append(path)
                    continue
                forced.add(path)
            todo[path] = Change(path, now, wanted)
        moves = _drop_the_impossible(checkpoints, todo, force, outcome.failures)
        outcome.failures |= Restorer(checkpoints.copies, todo, moves).run()
    outcome.restored = step.changes
    left: Collection[str] = {*outcome.conflicts, *outcome.failures}
    entries = [entry for turn in turns for entry in turn.entries]
    journal.settle(
        turns, [e for e in entries if e.change.path not in left], [e for e in entries if e.change.path in left], own
    )
    if is_redo and (overwritten := [change for change in step.changes if change.path in forced]):
        journal.record(journal.open_turn(last.conversation, last.workspace, "Redone over later changes"), overwritten)
    return outcome


def _drop_the_impossible(
    checkpoints: Checkpoints, todo: dict[str, Change], force: Callable[[str], bool], failures: dict[str, str]
) -> Mapping[str, str]:
    """Take out what cannot be restored, or not without loss. Return the moves for the rest."""

    def obstacle(path: str, now: State | None, wanted: State | None) -> str:
        if same_content(now, wanted):
            return ""
        if wanted and wanted.gap and path not in moves:
            return f"undo has no copy of it ({wanted.gap})"
        if (
            wanted
            and wanted.kind == "file"
            and not wanted.gap
            and not checkpoints.copies.has(connection, wanted.content)
        ):
            return str(CopyIsGone())
        if now and now.gap and path not in sources and (now.kind == "sealed" or not force(path)):
            return f"undo could not bring it back ({now.gap})"
        return ""

    with checkpoints.copies.database.read() as connection:
        while True:
            moves = find_moves(todo)
            sources = set(moves.values())
            if not (blocked := {change.path: why for change in todo.values() if (why := obstacle(*change))}):
                return moves
            failures |= blocked
            for path in blocked:
                del todo[path]
