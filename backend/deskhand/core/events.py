"""Everything that a run tells its front end."""

from dataclasses import dataclass
from typing import Literal

from deskhand.core.messages import Message, ToolCall
from deskhand.core.requests import ApprovalNeeded, Question

Ending = Literal["answered", "interrupted", "max_steps", "max_cost", "cut_off", "refused", "empty"]


@dataclass(frozen=True)
class GenerationStarted:
    model: str


@dataclass(frozen=True)
class TextDelta:
    text: str


@dataclass(frozen=True)
class ReasoningDelta:
    text: str


@dataclass(frozen=True)
class CallDelta:
    """More of the JSON arguments of the reply's `index`-th call."""

    index: int
    name: str
    text: str


@dataclass(frozen=True)
class Retrying:
    """The request is sent again after `delay` seconds. Deltas since GenerationStarted are void."""

    reason: str
    delay: float


@dataclass(frozen=True)
class MessageAdded:
    """The message is already in the store."""

    message: Message


@dataclass(frozen=True)
class ToolStarted:
    call: ToolCall


@dataclass(frozen=True)
class ToolOutput:
    call_id: str
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, and the model need not."""

    text: str


@dataclass(frozen=True)
class RunEnded:
    reason: Ending


Event = (
    GenerationStarted
    | TextDelta
    | ReasoningDelta
    | CallDelta
    | Retrying
    | MessageAdded
    | ApprovalNeeded
    | Question
    | ToolStarted
    | ToolOutput
    | Notice
    | RunEnded
)
