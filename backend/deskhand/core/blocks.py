"""Tool calls written as text, in gptme's markdown and XML forms, for models without native calls."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape, unescape
from typing import Any, Literal

from deskhand.core.history import fenced
from deskhand.core.messages import Json, ToolCall
from deskhand.core.model import ToolSpec

BlockFormat = Literal["markdown", "xml"]

_FENCE = re.compile(r"(`{3,})\s*([^`]*?)\s*")
_OPTION = re.compile(r"""(?:^|\s)(\w+)=("[^"]*"|\S+)""")
_ELEMENT = re.compile(r"""<([\w.-]+)((?:\s+\w+=(?:"[^"]*"|'[^']*'))*)\s*(?:/>|>(.*?)</\1>)""", re.DOTALL)
_ATTRIBUTE = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)')""")
_OPEN, _CLOSE = "<tool-use>", "</tool-use>"


def instructions(form: BlockFormat, tools: Sequence[ToolSpec]) -> str:
    """The part of the system prompt that teaches the format."""
    how = {
        "markdown": "write a fenced block whose info string is the tool's name, its path if it takes one, and any "
        "other short arguments as key=value. If the body has fences, make the outer fence longer.",
        "xml": f'write {_OPEN} on a line of its own, then an element named for the tool, with its path in args="" '
        f"and other short arguments as attributes, then {_CLOSE}. Do not escape the body.",
    }[form]
    lines = [f"# Tools\nTo call a tool, {how} Every such block is run. After your calls, stop and wait for results."]
    for tool in tools:
        header = "PATH" if "path" in tool.parameters.get("required", ()) else ""
        body = tool.body.upper() if tool.body else "{other arguments as JSON, if any}"
        schema = json.dumps(tool.parameters.get("properties", {}), separators=(",", ":"))
        lines.append(
            f"## {tool.name}\n{tool.description}\nArguments: {schema}\n{_block(form, tool.name, header, body)}"
        )
    return "\n\n".join(lines)


def write(form: BlockFormat, call: ToolCall, tools: Sequence[ToolSpec]) -> str:
    """A call as a block: the model's own words if it wrote this form."""
    if call.source.lstrip().startswith("<" if form == "xml" else "`"):
        return call.source
    values = dict(call.values)
    header = str(values.pop("path", ""))
    body_name = next((tool.body for tool in tools if tool.name == call.name), None)
    if not body_name or not isinstance(values.get(body_name), str):
        return _block(form, call.name, header, json.dumps(values, ensure_ascii=False) if values else "") + "\n"
    body = values.pop(body_name)
    options = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]
    return _block(form, call.name, " ".join([header, *options]).strip(), body) + "\n"


class BlockParser:
    """Splits streamed text into prose and calls. Prose passes at once, unless its line may open a block."""

    def __init__(self, form: BlockFormat, tools: Sequence[ToolSpec]) -> None:
        self._form = form
        self._tools = {tool.name: tool for tool in tools}
        self._line = ""  # the unfinished line
        self._passed = 0  # how much of it has gone out as prose
        self._block: list[str] = []
        self._fences: list[int] = []  # lengths of the open fences, outermost first

    def feed(self, text: str) -> Iterator[str | ToolCall]:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            yield from self._take(line + "\n")
        start = self._line.lstrip()
        if not self._block and not (start[:1] == "`" or _OPEN.startswith(start[: len(_OPEN)])):
            prose, self._passed = self._line[self._passed :], len(self._line)
            if prose:
                yield prose

    def close(self) -> Iterator[str | ToolCall]:
        if self._line:
            yield from self._take(self._line)
        if self._block:
            yield self.unfinished(broken=True)

    @property
    def in_block(self) -> bool:
        return bool(self._block)

    def unfinished(self, *, broken: bool = False) -> ToolCall:
        """The open block as a call so far. A broken one has arguments that no tool accepts."""
        source = "".join(self._block)
        if self._form == "markdown":
            call = self._markdown_call(self._block[0], self._block[1:], source)
        else:
            name = re.search(r"<([\w.-]+)", source.partition(_OPEN)[2])
            closed = f"{source}</{name[1]}>" if name else source
            call = next(self._xml_calls(closed), ToolCall("", name[1] if name else "tool-use", "{}"))
        return ToolCall("", call.name, "(the block was never closed)", source=source) if broken else call

    def _take(self, line: str) -> Iterator[str | ToolCall]:
        passed, self._passed = self._passed, 0
        fence = _FENCE.fullmatch(line)
        if self._block:
            self._block.append(line)
        elif not self._fences and not passed and self._opens_call(line, fence):
            self._block = [line]
        else:
            yield line[passed:]
        if fence and (self._form == "markdown" or not self._block):
            self._track(len(fence[1]), has_info=bool(fence[2]))
        if self._block and (not self._fences if self._form == "markdown" else _CLOSE in line):
            block, self._block = self._block, []
            source = "".join(block)
            if self._form == "markdown":
                yield self._markdown_call(block[0], block[1:-1], source)
            else:
                yield from list(self._xml_calls(source)) or [ToolCall("", "tool-use", "{}", source=source)]

    def _opens_call(self, line: str, fence: re.Match[str] | None) -> bool:
        if self._form == "xml":
            return line.lstrip().startswith(_OPEN)
        return bool(fence and fence[2].partition(" ")[0] in self._tools)

    def _track(self, length: int, *, has_info: bool) -> None:
        # Models nest fences of one length, so a fence with an info string opens, wherever it stands.
        if not self._fences or (has_info and length >= self._fences[0]):
            self._fences.append(length)
        elif not has_info and length >= self._fences[-1]:
            self._fences.pop()

    def _markdown_call(self, opening: str, body: list[str], source: str) -> ToolCall:
        name, _, header = opening.strip().lstrip("`").strip().partition(" ")
        return self._call(name, header, {}, "".join(body), source)

    def _xml_calls(self, source: str) -> Iterator[ToolCall]:
        for number, element in enumerate(_ELEMENT.finditer(source.partition(_OPEN)[2])):
            attributes = {key: unescape(one or other) for key, one, other in _ATTRIBUTE.findall(element[2])}
            body = (element[3] or "").removeprefix("\n")
            yield self._call(element[1], attributes.pop("args", ""), attributes, body, "" if number else source)

    def _call(self, name: str, header: str, options: dict[str, str], body: str, source: str) -> ToolCall:
        tool = self._tools.get(name, ToolSpec(name, "", {}))
        known = tool.parameters.get("properties", {})
        options |= {key: value.strip('"') for key, value in _OPTION.findall(header) if key in known}
        values: Json = {key: _typed(value, known.get(key, {})) for key, value in options.items()}
        if path := _OPTION.sub(lambda found: "" if found[1] in known else found[0], header).strip().strip('"'):
            values["path"] = path
        if tool.body:
            values[tool.body] = body
        elif body.strip():
            try:
                values |= json.loads(body, strict=False)
            except (ValueError, TypeError):
                return ToolCall("", name, body, source=source)
        return ToolCall("", name, json.dumps(values, ensure_ascii=False), source=source)


def _typed(value: str, schema: Json) -> Any:
    if schema.get("type") != "string":
        with suppress(ValueError):
            return json.loads(value)
    return value


def _block(form: BlockFormat, name: str, header: str, body: str) -> str:
    if form == "markdown":
        return fenced(body, f"{name} {header}".strip())
    args = f' args="{escape(header)}"' if header else ""
    body = body.removesuffix("\n")
    return f"{_OPEN}\n<{name}{args}>\n{body}\n</{name}>\n{_CLOSE}"
