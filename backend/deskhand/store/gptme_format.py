"""gptme's flat messages, to and from ours."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from deskhand.core.blocks import BlockParser
from deskhand.core.history import fenced
from deskhand.core.messages import (
    File,
    Json,
    Message,
    Part,
    Reasoning,
    Summary,
    Text,
    ToolCall,
    ToolResult,
    Trim,
    Usage,
)
from deskhand.core.model import ToolFormat, ToolSpec

_NATIVE_CALL = re.compile(r"(?:\A|\n)@([\w.-]+)\(([^\s()]+)\): (?=\{)")
_THINKING = re.compile(r"\A\s*<(think|thinking)>\n?(.*?)\n?</\1>\n*", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens")


class FlatMessage(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    role: Literal["system", "user", "assistant"]
    content: str
    timestamp: datetime | None = None
    files: list[str] = []
    hide: bool = False
    pinned: bool = False
    call_id: str | None = None
    metadata: Json | None = None


def flatten(message: Message) -> Json:
    """One line of a gptme log."""
    flat: Json = {
        "role": "system" if message.role == "tool" else message.role,
        "content": flat_text(message),
        "timestamp": message.created.isoformat(),
    }
    if message.hidden:
        flat["hide"] = True
    if message.imported is not None:
        return flat | message.imported
    metadata: Json = {"model": message.model} if message.model else {}
    if message.usage:
        metadata["usage"] = {name: count for name, count in asdict(message.usage).items() if name in _COUNTS}
        metadata |= {} if message.usage.cost is None else {"cost": message.usage.cost}
    for result in message.results:
        flat["call_id"], metadata["tool"] = result.call_id, result.name
    if names := [image.name for image in message.images]:
        flat["files"] = names
    return flat | ({"metadata": metadata} if metadata else {})


def flatten_all(messages: Iterable[Message]) -> Iterator[Json]:
    """A whole log. gptme knows no ids for calls that were written as blocks, so their results get none."""
    written: set[str] = set()
    for message in messages:
        written.update(call.id for call in message.calls if call.source)
        flat = flatten(message)
        if flat.get("call_id") in written:
            del flat["call_id"]
        yield flat


def flat_text(message: Message) -> str:
    text = ""
    for part in message.parts:
        match part:
            case Text() | ToolResult():
                text += part.text
            case File(name, content) if message.imported is None:
                text += f"\n\n{fenced(content, name)}"
            case Reasoning(thought) if thought:
                text += f"<think>\n{thought}\n</think>\n"
            case ToolCall(source=source) if source:
                text += source
            case ToolCall(call_id, name, arguments):
                one_line = part.valid_arguments if "\n" in arguments else arguments
                text += f"\n@{name}({call_id}): {one_line}"
            case Summary(summary):
                text += f"Summary of the conversation so far:\n{summary}"
            case Trim(what):
                text += f"Earlier {what.replace('_', ' ')} left out of requests from here on."
    return text


def structure(
    lines: Iterable[FlatMessage], form: ToolFormat, tools: Sequence[ToolSpec], undated: datetime
) -> Iterator[Message]:
    """Turn a gptme history into ours, one message for each of its own."""
    waiting: list[ToolCall] = []
    spoken = False
    for number, flat in enumerate(lines):
        spoken = spoken or flat.role != "system"
        message = Message(
            flat.role,
            (Text(flat.content),),
            created=flat.timestamp.astimezone() if flat.timestamp else undated,  # without a zone it is local time
            hidden=flat.hide,
            # gptme's own prompt and reminders describe tools that are not ours.
            sent=flat.role != "system" or (spoken and not flat.hide),
            imported=flat.model_dump(exclude={"role", "content", "timestamp", "hide"}, exclude_unset=True),
        )
        if flat.role == "assistant":
            metadata = flat.metadata or {}
            model = metadata.get("model") if isinstance(metadata.get("model"), str) else None
            parts = reply_parts(flat.content, form, tools, f"call_{number}")
            message = replace(message, parts=parts, model=model, usage=_usage(metadata), stop="end")
            waiting = list(message.calls)
        elif flat.role == "user":
            waiting = []
        elif call := next((call for call in waiting if _answers(flat, call)), None):
            waiting.remove(call)
            message = replace(message, role="tool", parts=(ToolResult(call.id, call.name, flat.content),), sent=True)
        yield message


def reply_parts(content: str, form: ToolFormat, tools: Sequence[ToolSpec], id_stem: str) -> tuple[Part, ...]:
    parts: list[Part] = []
    if thinking := _THINKING.match(content):
        parts.append(Reasoning(thinking[2]))
        content = content[thinking.end() :]
    pieces = list(_native_pieces(content))
    if form != "tool" and not any(isinstance(piece, ToolCall) for piece in pieces):
        parser = BlockParser(form, tools)
        pieces = [*parser.feed(content), *parser.close()]
    for piece in pieces:
        if isinstance(piece, ToolCall):
            parts.append(piece if piece.id else replace(piece, id=f"{id_stem}_{len(parts)}"))
        elif parts and isinstance(last := parts[-1], Text):
            parts[-1] = Text(last.text + piece)
        elif piece:
            parts.append(Text(piece))
    return tuple(parts)


def _native_pieces(content: str) -> Iterator[str | ToolCall]:
    done = 0
    for found in _NATIVE_CALL.finditer(content):
        if found.start() < done:
            continue
        try:
            _, end = _DECODER.raw_decode(content, found.end())
        except (ValueError, RecursionError):
            continue
        yield content[done : found.start()]
        yield ToolCall(found[2], found[1], content[found.end() : end])
        done = end
    yield content[done:]


def _answers(flat: FlatMessage, call: ToolCall) -> bool:
    return flat.call_id == call.id if flat.call_id else bool(call.source) and not flat.hide


def _usage(metadata: Json) -> Usage | None:
    counts: Any = metadata.get("usage", metadata)  # older logs keep the counts at the top
    known = {name: counts[name] for name in _COUNTS if isinstance(counts, dict) and isinstance(counts.get(name), int)}
    cost = metadata.get("cost")
    return Usage(**known, cost=cost if isinstance(cost, int | float) else None) if known else None
