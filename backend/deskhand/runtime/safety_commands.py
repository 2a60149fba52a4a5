"""The slash commands for undo, profiles and planning."""

from collections.abc import Iterator

from deskhand.core.errors import InputError
from deskhand.core.events import Event
from deskhand.runtime.agent import Agent
from deskhand.runtime.slash import command
from deskhand.safety.profiles import profiles
from deskhand.undo.report import describe_turn

_SHOWN_TURNS = 10


def _flags(argument: str, known: tuple[str, ...]) -> tuple[str, set[str]]:
    """Part the flags from the rest, which may be a file's name with spaces in it."""
    words = argument.split(" ")
    flags = {word for word in words if word.startswith("--")}
    if unknown := flags - set(known):
        raise InputError(f"There is no flag {unknown.pop()}. There are: {', '.join(known)}.")
    return " ".join(word for word in words if word not in flags).strip(' "').removeprefix("@"), flags


@command("[FILE]")
def changes(agent: Agent, argument: str) -> str:
    """List what each turn changed, or show a file's changes."""
    if name := argument.removeprefix("@").strip('"'):
        return agent.changes.diff(name) or f"This conversation has not changed {name}."
    turns = agent.changes.turns()[-_SHOWN_TURNS:]
    return "\n".join(describe_turn(turn, agent.workspace) for turn in turns) or "No files have been changed."


@command("[FILE|TURN]")
def undo(agent: Agent, argument: str) -> str:
    """Take back the last turn's changes to files, or with --all, every turn's."""
    name, flags = _flags(argument, ("--all", "--force"))
    turn = int(name) if name.isdecimal() and not (agent.workspace / name).exists() else None
    files = [name] if name and turn is None else []
    outcome = agent.changes.undo(*files, turn=turn, everything="--all" in flags, force="--force" in flags)
    same_again = argument or outcome.turns[-1].key  # a later turn may have leftovers of its own
    hints = [f"/undo {same_again} --force restores anyway."] * bool(outcome.conflicts)
    return "\n".join([agent.changes.describe(outcome), *hints, *["/redo reverses this."] * bool(outcome.restored)])


@command()
def redo(agent: Agent, argument: str) -> str:
    """Reverse the last undo."""
    name, flags = _flags(argument, ("--force",))
    if name:
        raise InputError("/redo reverses a whole undo, so it takes no name.")
    outcome = agent.changes.redo(force=bool(flags))
    return "\n".join([agent.changes.describe(outcome), *["/redo --force restores anyway."] * bool(outcome.conflicts)])


@command("[NAME]")
def profile(agent: Agent, name: str) -> str:
    """Show what the agent may do, or switch to another profile."""
    if name:
        agent.switch_profile(name)
    others = ", ".join(each for each in profiles(agent.runtime.settings) if each != agent.profile)
    return f"The profile is {agent.profile}. {agent.describe_commands()}" + ("" if name else f"\nOthers: {others}")


@command("[TASK|approve|off]")
def plan(agent: Agent, argument: str) -> str | Iterator[Event]:
    """Plan without changing anything, until you approve."""
    first, _, amendment = argument.partition(" ")
    if first.rstrip(",.:") == "approve" and (agent.planning or not amendment):
        return agent.approve_plan(amendment)
    agent.switch_planning(argument != "off")
    if argument in ("", "off"):
        return "Planning: nothing will be changed until you approve a plan." if agent.planning else "Planning is off."
    return agent.run(argument)
