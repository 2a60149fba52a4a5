"""deskhand undo, redo and changes"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from deskhand.cli.text import json_option, print_json, printable
from deskhand.core.errors import InputError
from deskhand.runtime.changes import Changes
from deskhand.runtime.runtime import Runtime
from deskhand.system.paths import real
from deskhand.system.terminal import is_terminal
from deskhand.undo.journal import Turn
from deskhand.undo.report import describe_changes, describe_turn, label
from deskhand.undo.undoing import net_changes

_yes = click.option("-y", "--yes", is_flag=True, help="Do not ask. Files that were changed since are left alone.")
_force = click.option("--force", is_flag=True, help="Restore files that were changed since, too.")


def _place(function: Callable[..., Any]) -> Callable[..., Any]:
    function = click.option("--name", metavar="ID", help="One conversation, instead of a folder.")(function)
    return click.option("-w", "--workspace", metavar="DIR", default=".", help="Default: the current folder.")(function)


@contextmanager
def _changes(workspace: str, name: str | None) -> Iterator[Changes]:
    with Runtime() as runtime:
        record = runtime.conversations.get(name) if name else None
        yield Changes(runtime, record.workspace, record.key) if record else Changes(runtime, real(workspace))


@click.command()
@click.argument("files", nargs=-1)
@click.option("--turn", type=click.IntRange(1, 2**62), metavar="N", help="A turn that `deskhand changes` lists.")
@click.option("--all", "everything", is_flag=True, help="Every turn of the conversation.")
@_place
@_yes
@_force
def undo(files: Sequence[str], turn: int | None, everything: bool, yes: bool, force: bool, **place: Any) -> int:
    """Take back what the last turn in this folder changed, or only some files."""
    with _changes(**place) as history:
        return _take_back(history, history.to_undo(files, turn=turn, everything=everything, again=force), yes, force)


@click.command()
@_place
@_yes
@_force
def redo(yes: bool, force: bool, **place: Any) -> int:
    """Reverse the last undo."""
    with _changes(**place) as history:
        return _take_back(history, history.to_redo(again=force), yes, force)


def _take_back(history: Changes, turns: Sequence[Turn], yes: bool, force: bool) -> int:
    if not yes:
        heading = f"{'The undo of ' if turns[-1].kind == 'undo' else ''}“{turns[-1].label}”"
        heading += f" and {len(turns) - 1} earlier turns" * (len(turns) > 1)
        listed = describe_changes(list(net_changes(turns)[0].values()), history.workspace)
        click.echo(printable("\n".join([f"{heading} made these changes:", *listed])))
        if not is_terminal(sys.stdin):
            raise InputError("Nothing was restored. Add -y to take these back.")
        if not click.confirm("Take them back?", default=True):
            return 1

    def restore_anyway(path: str) -> bool:
        question = printable(f"{label(path, history.workspace)} has changed since. Restore it anyway?")
        return force or (not yes and click.confirm(question))

    outcome = history.take_back(turns, restore_anyway)
    click.echo(printable(history.describe(outcome)))
    if outcome.conflicts and yes:
        which = f"--turn {turns[0].key} " * (len(turns) == 1 and turns[0].kind == "turn")
        click.echo(f"Add {which}--force to restore anyway.")
    return int(not outcome.is_whole)


@click.command()
@click.argument("files", nargs=-1)
@click.option("--diff", is_flag=True, help="Show the changes themselves, as for named files.")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=10, show_default=True, help="The last turns.")
@_place
@json_option
def changes(files: Sequence[str], diff: bool, limit: int, as_json: bool, **place: Any) -> None:
    """List what the agent changed in this folder, turn by turn."""
    with _changes(**place) as history:
        if files or diff:
            click.echo(printable(history.diff(*files)) or "No changes.")
            return
        turns = history.turns()[-limit:]
        if as_json:
            print_json([_fields(turn) for turn in turns])
        else:
            listed = "\n".join(describe_turn(turn, history.workspace, most=200) for turn in turns)
            click.echo(printable(listed or f"Deskhand has changed nothing in {history.workspace}."))


def _fields(turn: Turn) -> dict[str, object]:
    in_force = {entry.change.path for entry in turn.entries if not entry.undone_by}
    files = [
        {
            "path": path,
            "change": "changed" if before and after else "added" if after else "deleted",
            "undone": path not in in_force,
        }
        for path, before, after in net_changes([turn])[0].values()
    ]
    return {"turn": turn.key, "at": turn.at, "request": turn.label, "problem": turn.problem or None, "files": files}
