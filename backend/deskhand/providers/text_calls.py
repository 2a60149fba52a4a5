"""The markdown and XML tool formats: a codec around a model that is sent, and writes, only text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from deskhand.core import blocks
from deskhand.core.cancel import Cancel
from deskhand.core.events import CallDelta, TextDelta
from deskhand.core.messages import Message, Part, Text, ToolCall, ToolResult
from deskhand.core.model import Chunk, Finished, Model, ModelInfo, Prompt


class TextCalls:
    """Also used with no tools at all, as providers refuse a history of calls to tools that the request lacks."""

    def __init__(self, model: Model, form: blocks.BlockFormat) -> None:
        self._model = model
        self._form: blocks.BlockFormat = form

    @property
    def info(self) -> ModelInfo:
        return self._model.info

    def stream(self, prompt: Prompt, cancel: Cancel) -> Iterator[Chunk]:
        parser = blocks.BlockParser(self._form, prompt.tools)
        calls, shown = 0, ""
        for chunk in self._model.stream(self._as_text(prompt), cancel):
            if not prompt.tools or not isinstance(chunk, TextDelta | Finished):
                yield chunk
                continue
            for piece in parser.feed(chunk.text) if isinstance(chunk, TextDelta) else parser.close():
                yield TextDelta(piece) if isinstance(piece, str) else piece
            if isinstance(chunk, Finished):
                yield chunk
            elif parser.in_block and "\n" in chunk.text:
                call = parser.unfinished()
                if parser.calls != calls:
                    calls, shown = parser.calls, ""
                # The body comes last, so the JSON without its closing `"}` only ever grows.
                if call.arguments.endswith('"}') and (so_far := call.arguments[:-2]).startswith(shown):
                    yield CallDelta(calls, call.name, so_far[len(shown) :])
                    shown = so_far

    def _as_text(self, prompt: Prompt) -> Prompt:
        system = (
            f"{prompt.system}\n\n{blocks.instructions(self._form, prompt.tools)}" if prompt.tools else prompt.system
        )
        turns = groupby(prompt.messages, lambda message: message.role == "assistant")
        messages = [self._turn(list(group), prompt) for _, group in turns]
        return replace(prompt, system=system, messages=messages, tools=())

    def _turn(self, messages: list[Message], prompt: Prompt) -> Message:
        parts = [written for message in messages for part in message.parts for written in self._written(part, prompt)]
        return replace(messages[0], role="assistant" if messages[0].role == "assistant" else "user", parts=tuple(parts))

    def _written(self, part: Part, prompt: Prompt) -> Iterable[Part]:
        match part:
            case ToolCall():
                return [Text(blocks.write(self._form, part, prompt.tools).rstrip())]
            case ToolResult(name=name, text=text, images=images):
                return [Text(f"<result tool={name!r}>\n{text}\n</result>"), *images]
        return [part]
