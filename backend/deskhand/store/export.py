"""A conversation as gptme JSONL, Markdown or one self-contained HTML page."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Literal

from markdown_it import MarkdownIt

from deskhand.core.history import fenced
from deskhand.core.messages import File, Image, Message, Reasoning, Text, ToolCall, ToolResult
from deskhand.store.gptme_format import flatten_all

ExportFormat = Literal["jsonl", "markdown", "html"]
SUFFIXES: dict[str, ExportFormat] = {".jsonl": "jsonl", ".md": "markdown", ".html": "html", ".htm": "html"}

_SPEAKERS = {"user": "You", "assistant": "Deskhand", "system": "Note"}
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>
:root {{ color-scheme: light dark; --surface: light-dark(#F4F5F7, #202329); --muted: light-dark(#555C68, #A5ACB8) }}
body {{ font: 16px/1.6 system-ui, sans-serif; max-width: 720px; margin: 32px auto; padding: 0 16px }}
body > h2 {{ font-size: 14px; color: var(--muted); margin: 24px 0 4px }}
.user {{ white-space: pre-wrap; background: var(--surface); border-radius: 12px; padding: 8px 16px }}
pre {{ font-size: 13px; background: var(--surface); border-radius: 8px; padding: 12px; overflow-x: auto }}
summary {{ color: var(--muted); font-size: 14px; cursor: pointer }}
img {{ max-width: 100% }} table {{ border-collapse: collapse }} td, th {{ border: 1px solid #888; padding: 4px 8px }}
</style></head><body>
<h1>{title}</h1>
{body}
</body></html>
"""


def export(form: ExportFormat, title: str, messages: Sequence[Message], read_blob: Callable[[str], bytes]) -> str:
    if form == "jsonl":
        return "".join(json.dumps(flat) + "\n" for flat in flatten_all(messages))
    if form == "markdown":
        return "\n\n".join([f"# {title}", *_markdown(messages)]) + "\n"
    return _PAGE.format(title=escape(title), body="\n".join(_html(messages, read_blob)))


def _turns(messages: Sequence[Message]) -> Iterator[tuple[str | None, Message]]:
    """Each shown message, with a heading where the speaker changes."""
    speaker = None
    for message in messages:
        if not message.hidden:
            before, speaker = speaker, _SPEAKERS.get(message.role, speaker)
            yield (speaker if speaker != before else None), message


def _aside(part: File | Reasoning | ToolCall | ToolResult) -> tuple[str, str]:
    """A label and a preformatted body."""
    match part:
        case File(name, text):
            return f"Attached {name}", text
        case Reasoning(text):
            return "Reasoning", text
        case ToolCall(name=name):
            return f"Called {name}", "\n".join(f"{k}: {v}" for k, v in part.values.items()) or part.arguments
        case ToolResult(name=name):
            return f"{'Error from' if part.is_error else 'Result of'} {name}", part.diff or part.text


def _markdown(messages: Sequence[Message]) -> Iterator[str]:
    for heading, message in _turns(messages):
        if heading:
            yield f"## {heading}"
        for part in message.parts:
            if isinstance(part, Text):
                yield part.text.strip()
            elif isinstance(part, File | Reasoning | ToolCall | ToolResult):
                label, body = _aside(part)
                yield f"**{label}**\n\n{fenced(body)}"
        yield from (f"*Image: {image.name}*" for image in message.images)


def _html(messages: Sequence[Message], read_blob: Callable[[str], bytes]) -> Iterator[str]:
    renderer = MarkdownIt("js-default").disable("image")  # this preset escapes raw HTML

    def picture(image: Image) -> str:
        data = base64.b64encode(read_blob(image.blob)).decode()
        return f'<p><img alt="{escape(image.name)}" src="data:{image.media_type};base64,{data}"></p>'

    for heading, message in _turns(messages):
        if heading:
            yield f"<h2>{heading}</h2>"
        for part in message.parts:
            if isinstance(part, Text) and message.role == "assistant":
                yield renderer.render(part.text)
            elif isinstance(part, Text):
                yield f'<div class="user">{escape(part.text)}</div>'
            elif isinstance(part, File | Reasoning | ToolCall | ToolResult):
                label, body = _aside(part)
                yield f"<details><summary>{escape(label)}</summary><pre>{escape(body)}</pre></details>"
        yield from map(picture, message.images)
