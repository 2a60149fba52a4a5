"""What Claude needs on both Anthropic's protocol and Bedrock's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from deskhand.core.messages import Json, Part, Reasoning, ToolCall
from deskhand.core.model import ModelInfo, Prompt

_THINKING_BUDGET = 8000
_SMALLEST_BUDGET = 1024


def thinking_option(prompt: Prompt, info: ModelInfo) -> Json | None:
    if not prompt.thinking or info.reasoning == "none":
        return None
    if info.reasoning == "adaptive":
        return {"type": "adaptive", "display": "summarized"}
    # With a fixed budget, a turn that began without thinking must go on without it.
    turn = list(takewhile(lambda message: message.role != "user", reversed(prompt.messages)))
    if turn and not any(isinstance(part, Reasoning) for part in turn[-1].parts):
        return None
    budget = min(_THINKING_BUDGET, prompt.max_output // 2)
    return {"type": "enabled", "budget_tokens": budget} if budget >= _SMALLEST_BUDGET else None


def turns(prompt: Prompt, block: Callable[[Part], Json]) -> list[Json]:
    """Alternating turns. Results are the user's, and come first in that turn."""
    grouped = groupby(prompt.messages, lambda message: "assistant" if message.role == "assistant" else "user")
    return [{"role": role, "content": [block(p) for m in group for p in m.parts]} for role, group in grouped]


def turns_to_cache(all_turns: list[Json]) -> list[Json]:
    """The newest user turn writes the cache, and the one before is where the last request wrote it."""
    return [turn for turn in all_turns if turn["role"] == "user"][-2:]


@dataclass
class OpenBlock:
    """A call or a thought whose pieces are still arriving."""

    call_id: str = ""
    name: str = ""
    text: str = ""
    signature: str = ""
    redacted: str = ""

    def close(self) -> Iterator[Reasoning | ToolCall]:
        if self.name:
            yield ToolCall(self.call_id, self.name, self.text)
        elif self.redacted:
            yield Reasoning("", {"redacted": self.redacted})
        elif self.text or self.signature:
            yield Reasoning(self.text, {"signature": self.signature} if self.signature else None)
