"""Gathers a model's stream into a message."""

import uuid
from dataclasses import replace
from itertools import groupby
from typing import assert_never

from deskhand.core.events import CallDelta, ReasoningDelta, TextDelta
from deskhand.core.messages import Message, Part, Reasoning, Stop, Text, ToolCall
from deskhand.core.model import Chunk, Finished


class Draft:
    def __init__(self, model: str) -> None:
        self._model = model
        self._pieces: list[TextDelta | ReasoningDelta | Reasoning | ToolCall] = []
        self.finished: Finished | None = None

    def add(self, chunk: Chunk) -> None:
        match chunk:
            case TextDelta() | ReasoningDelta():
                self._pieces.append(chunk)
            case Reasoning():
                while self._pieces and isinstance(self._pieces[-1], ReasoningDelta):
                    self._pieces.pop()
                self._pieces.append(chunk)
            case ToolCall():
                taken = {piece.id for piece in self._pieces if isinstance(piece, ToolCall)}
                call_id = chunk.id if chunk.id and chunk.id not in taken else f"call_{uuid.uuid4().hex[:20]}"
                self._pieces.append(replace(chunk, id=call_id, arguments=chunk.arguments.strip() or "{}"))
            case CallDelta():
                pass  # only for display; the whole call follows
            case Finished():
                self.finished = chunk
            case _:
                assert_never(chunk)

    def message(self) -> Message:
        assert self.finished
        return Message(
            "assistant", self._parts(), model=self._model, stop=self.finished.stop, usage=self.finished.usage
        )

    def partial(self, stop: Stop) -> Message | None:
        """What was said before the stream stopped. Its calls are dropped, as none will run."""
        parts = tuple(part for part in self._parts() if not isinstance(part, ToolCall))
        return Message("assistant", parts, model=self._model, stop=stop) if parts else None

    def _parts(self) -> tuple[Part, ...]:
        parts: list[Part] = []
        for kind, group in groupby(self._pieces, type):
            pieces = list(group)
            if text := "".join(piece.text for piece in pieces if isinstance(piece, TextDelta | ReasoningDelta)):
                parts.append(Text(text) if kind is TextDelta else Reasoning(text))
            parts += [piece for piece in pieces if isinstance(piece, Reasoning | ToolCall)]
        return tuple(parts)
