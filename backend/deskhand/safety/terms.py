"""The terms on which one call is judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from deskhand.safety.findings import Finding, Level, guardrail
from deskhand.safety.places import Places
from deskhand.safety.rulebook import Rulebook
from deskhand.settings.rules import Base, Rule
from deskhand.store.permissions import Grant

READ_ONLY = "This chat is read-only."


@dataclass(frozen=True)
class Terms:
    tool: str
    base: Base
    planning: bool
    enforcing: bool
    places: Places
    rules: Sequence[Rule]
    grants: Sequence[Grant]
    holds_untrusted: bool

    @cached_property
    def book(self) -> Rulebook:
        return Rulebook([*self.rules, *(grant.rule for grant in self.grants)], self.tool, self.places.workspace)

    @cached_property
    def book_since_untrusted(self) -> Rulebook:
        """What was allowed before untrusted content came may be just what that content asks for."""
        return Rulebook([each.rule for each in self.grants if each.despite_untrusted], self.tool, self.places.workspace)

    @property
    def whole_tool(self) -> tuple[Rule, ...]:
        return (Rule(action="allow", tool=self.tool),)

    def asking(self, reason: str, for_chat: tuple[Rule, ...], for_good: tuple[Rule, ...]) -> Finding:
        """For something that neither the sandbox nor undo holds in."""
        if self.base == "read-only":
            return Finding(Level.PERSONAL, f"{READ_ONLY} {reason}", for_chat)
        return Finding(Level.ROUTINE if self.base == "full" else Level.EXPLICIT, reason, for_chat, for_good)

    def sending(self, for_chat: tuple[Rule, ...]) -> Finding:
        reason = "This chat holds untrusted content, such as a web page, and this call could send your data out."
        return guardrail(reason, for_chat)
