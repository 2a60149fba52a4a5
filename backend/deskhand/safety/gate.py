"""Decides whether a call runs, asks first, or is denied."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from deskhand.core.cancel import Cancel
from deskhand.core.effects import Effect, Reads, Runs
from deskhand.core.messages import ToolCall
from deskhand.core.requests import ApprovalNeeded, Decision
from deskhand.core.tool import Progress
from deskhand.core.toolbox import Verdict

_KILLS_BY_NAME = re.compile(r"\b(pkill|killall)\b|\btaskkill\b.*/im\b|\bstop-process\b.*-name\b", re.IGNORECASE)


@dataclass
class Gate:
    approve: bool
    _allowed_tools: set[str] = field(default_factory=set)

    def judge(self, call: ToolCall, effects: Sequence[Effect]) -> Verdict:
        if any(isinstance(effect, Runs) and _KILLS_BY_NAME.search(effect.command) for effect in effects):
            return Verdict("ask", "It ends processes by name, so it may end other programs of yours.")
        if self.approve or call.name in self._allowed_tools or all(isinstance(effect, Reads) for effect in effects):
            return Verdict("allow", "")
        return Verdict("ask", "It can change your files. -y allows such calls.")

    def decided(self, request: ApprovalNeeded, decision: Decision) -> None:
        if decision.action in ("chat", "always"):
            self._allowed_tools.add(request.call.name)

    def running(self, effects: Sequence[Effect], progress: Progress, cancel: Cancel) -> AbstractContextManager[object]:
        return nullcontext()
