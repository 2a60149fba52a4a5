"""What the loop needs from a model, and from a conversation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from deskhand.core.cancel import Cancel
from deskhand.core.events import CallDelta, ReasoningDelta, TextDelta
from deskhand.core.messages import Json, Message, Reasoning, Stop, ToolCall, Usage

ToolFormat = Literal["tool", "markdown", "xml"]


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    long_from: int | None = None  # prompts of more tokens than this pay the `long` prices
    long: "Prices | None" = None

    def cost(self, usage: Usage) -> float:
        if self.long and self.long_from and usage.prompt_tokens > self.long_from:
            return self.long.cost(usage)
        return (
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_read_tokens * (self.input if self.cache_read is None else self.cache_read)
            + usage.cache_creation_tokens * (self.input if self.cache_write is None else self.cache_write)
        ) / 1e6


@dataclass(frozen=True)
class Dialect:
    """The histories that a provider accepts."""

    nine_character_ids: bool = False
    strict_roles: bool = False  # a user turn may not follow a tool result
    images_in_results: bool = False
    signed_reasoning: bool = False  # reasoning without opaque data is refused


@dataclass(frozen=True)
class ModelInfo:
    """The defaults are those for an unknown model."""

    name: str  # vendor/model
    context: int = 128_000
    max_output: int = 8192
    vision: bool | None = None  # None: unknown, so try
    reasoning: Literal["none", "yes", "adaptive"] = "none"
    native_calls: bool = True
    prices: Prices | None = None
    dialect: Dialect = Dialect()


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json
    body: str | None = None  # the argument that a markdown or XML block holds as its body


def _no_blobs(digest: str) -> bytes:
    raise FileNotFoundError(digest)


@dataclass(frozen=True)
class Prompt:
    system: str
    messages: Sequence[Message]
    max_output: int
    tools: Sequence[ToolSpec] = ()
    thinking: bool = False
    temperature: float | None = None
    top_p: float | None = None
    read_blob: Callable[[str], bytes] = _no_blobs


@dataclass(frozen=True)
class Finished:
    stop: Stop
    usage: Usage | None


# A whole Reasoning replaces the deltas just before it. A stream that lacks Finished has failed.
Chunk = TextDelta | ReasoningDelta | CallDelta | Reasoning | ToolCall | Finished


class Model(Protocol):
    @property
    def info(self) -> ModelInfo: ...

    def stream(self, prompt: Prompt, cancel: Cancel) -> Iterator[Chunk]:
        """Send one request. Raises ProviderError."""


class Conversation(Protocol):
    @property
    def messages(self) -> Sequence[Message]:
        """The current branch, from where its latest summary ends."""

    def commit(self, message: Message) -> Message:
        """Store a message at the end of the branch, and return it with its position."""

    def take_inbox(self) -> list[Message]:
        """Commit and return the messages that were sent during the run."""

    def read_blob(self, digest: str) -> bytes: ...
