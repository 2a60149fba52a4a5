"""What the gate finds of one effect. The gravest finding decides the call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from deskhand.settings.rules import Rule


class Level(IntEnum):
    NONE = -1  # below every finding
    FREE = 0
    ROUTINE = 1  # -n or -y answers it
    EXPLICIT = 2  # only -y does
    PERSONAL = 3  # only a person does
    DENIED = 4


@dataclass(frozen=True)
class Finding:
    level: Level
    reason: str
    for_chat: tuple[Rule, ...] = ()  # the rules that would settle it
    for_good: tuple[Rule, ...] = ()
    is_guardrail: bool = False  # it holds only while guardrails are enforced
    is_warning: bool = False  # it is said even when a flag answers it


PLANNING = Finding(Level.DENIED, "Nothing may be changed until the user approves a plan. Answer with your plan.")


def guardrail(reason: str, for_chat: tuple[Rule, ...] = (), for_good: tuple[Rule, ...] = ()) -> Finding:
    return Finding(Level.PERSONAL, reason, for_chat, for_good, is_guardrail=True)


def from_rules(rules: Iterable[Rule]) -> Iterator[Finding]:
    for rule in rules:
        level, verb = (Level.DENIED, "forbids") if rule.action == "deny" else (Level.PERSONAL, "asks before")
        yield Finding(level, f"A rule {verb} {rule}.", is_guardrail=True)
