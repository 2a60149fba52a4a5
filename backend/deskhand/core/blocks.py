"""Tool calls written as text, in gptme's markdown and XML forms, for models without native calls."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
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
_MARGIN = re.compile(r"[ \t]*(?:[-*+] +|\d+[.)] +)?")  # indentation, and a list item's marker
_MAY_OPEN = re.compile(rf"```|`+$|{_OPEN}|<[a-z-]*$")
_THOUGHT_START = re.compile(r"\s*<think(?:ing)?>")
_THOUGHT_END = re.compile(r"</think(?:ing)?>")
_LONE_THOUGHT_END = re.compile(r"^\s*</think(?:ing)?>|</think(?:ing)?>(?=\s*$)")  # mid-line, it is only mentioned
_UNCLOSED = "the block was never closed. Send it again."
_UNCLEAR = {
    "markdown": "more fences follow this block, so it is unclear where it ends. Send it again, between fences that "
    "have more backticks than any other in your reply.",
    "xml": "the block has stray tags, so it is unclear where it ends. Close each element once, and keep the tool's "
    f"closing tag and {_CLOSE} out of the body.",
}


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
    """Splits streamed text into prose and calls.

    Prose passes at once, up to what may open a block. From the first call on, everything waits for `close`: later
    text can show that the call was cut short, or was only a thought.
    """

    def __init__(self, form: BlockFormat, tools: Sequence[ToolSpec]) -> None:
        self._form = form
        self._tools = {tool.name: tool for tool in tools}
        self._line = ""  # the unfinished line
        self._passed = 0  # how much of it has gone out as prose
        self._block: list[str] = []
        self._indent = 0  # of the latest block
        self._fences: list[int] = []  # lengths of the open fences, outermost first
        self._thinking = False
        self._held: list[str | ToolCall] = []
        self._latest: list[str] = []  # the latest block's lines, and all since

    def feed(self, text: str) -> Iterator[str]:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            yield from self._pass(line + "\n")
        if not self._block and not self._held:
            opening = _MAY_OPEN.search(self._line, self._passed)
            prose = self._line[self._passed : opening.start() if opening else None]
            self._passed += len(prose)
            if prose:
                yield prose

    def close(self) -> Iterator[str | ToolCall]:
        yield from self._pass(self._line)
        yield from filter(None, self._held)
        if self._block:
            yield replace(self.unfinished(), arguments="{}", problem=_UNCLOSED)

    @property
    def in_block(self) -> bool:
        return bool(self._block)

    @property
    def calls(self) -> int:
        """How many are complete."""
        return sum(isinstance(piece, ToolCall) for piece in self._held)

    def unfinished(self) -> ToolCall:
        """The open block as a call so far."""
        if self._form == "markdown":
            return self._markdown_call([*self._block, ""])
        source = "".join(self._block)
        name = re.search(r"<([\w.-]+)", source.partition(_OPEN)[2])
        return replace(self._xml_calls(f"{source}</{name[1]}>" if name else source)[0], source=source)

    def _pass(self, line: str) -> Iterator[str]:
        passed, self._passed = self._passed, 0
        for piece in self._take(line):
            if isinstance(piece, ToolCall) or self._held:
                self._held.append(piece)
                continue
            prose, passed = piece[passed:], max(passed - len(piece), 0)
            if prose:
                yield prose

    def _take(self, line: str) -> Iterator[str | ToolCall]:
        if not self._block and not self._fences:
            self._thinking = self._thinking or bool(_THOUGHT_START.match(line))
            if end := (_THOUGHT_END if self._thinking else _LONE_THOUGHT_END).search(line):
                if not self._thinking:  # some chat templates write the opening tag themselves
                    self._held = [piece.source if isinstance(piece, ToolCall) else piece for piece in self._held]
                self._thinking, self._latest = False, []
                yield line[: end.end()]
                line = line[end.end() :]
        if self._thinking:
            yield line
        else:
            yield from self._take_markdown(line) if self._form == "markdown" else self._take_xml(line)

    def _take_markdown(self, line: str) -> Iterator[str | ToolCall]:
        if self._block:
            self._block.append(line)
            self._track(_FENCE.fullmatch(line[: self._indent].lstrip() + line[self._indent :]))
            if not self._fences:
                self._latest, self._block = self._block, []
                yield self._markdown_call(self._latest)
            return
        fence, is_outside = self._fence_in(line), not self._fences
        self._track(fence)
        if fence and is_outside and fence[2].partition(" ")[0] in self._tools:
            self._block, self._indent = [fence[0]], _margin(line)
            yield line[: fence.start()]
            return
        if self._latest:
            self._latest.append(line)
            if fence and not fence[2] and self._weigh_fence(len(fence[1]), opens=is_outside):
                return
        yield line

    def _weigh_fence(self, length: int, *, opens: bool) -> bool:
        """After a write, a bare fence may show that the one taken for its end only opened a block in its body.

        Tells whether this fence is the real end.
        """
        at, call = self._latest_call()
        writes = "path" in call.values or "<<" in call.source  # or has a here-document
        if not writes or not self._tools[call.name].body or self._latest[0].startswith("`" * (length + 1)):
            return False
        if opens:
            self._held[at] = replace(call, problem=_UNCLEAR["markdown"])
        elif call.problem and not self._fences and self._latest[-2].strip() == "`" * length:
            # No one writes an empty block, so these two close the inner one and the call.
            self._held[at:] = [self._markdown_call(self._latest)]
            return True
        return False

    def _take_xml(self, line: str) -> Iterator[str | ToolCall]:
        if not self._block:
            self._track(self._fence_in(line))
            before, opening, rest = line.partition(_OPEN)
            is_mention = before.count("`") % 2 or (before.strip() and rest.strip()[:1] not in ("", "<"))
            if self._fences or not opening or is_mention:
                if self.calls and line.strip() == _CLOSE:  # so the one taken for the end was in the body
                    at, call = self._latest_call()
                    self._held[at] = replace(call, problem=_UNCLEAR["xml"])
                yield line
                return
            yield before
            line = opening + rest
        inside, closing, rest = line.partition(_CLOSE)
        self._block.append(inside + closing + ("" if rest.strip() else rest))
        if closing:
            source, self._block = "".join(self._block), []
            yield from self._xml_calls(source)
            yield from self._take(rest) if rest.strip() else ()

    def _latest_call(self) -> tuple[int, ToolCall]:
        return next((at, piece) for at, piece in reversed(list(enumerate(self._held))) if isinstance(piece, ToolCall))

    def _fence_in(self, line: str) -> re.Match[str] | None:
        """A fence in prose. One that opens may stand in a list item, or after a sentence."""
        lead = line.partition("```")[0]
        if not (fence := _FENCE.fullmatch(line, len(lead))) or not lead.strip():
            return fence
        if self._fences or lead.lstrip().startswith(">"):
            return None
        after_sentence = fence[2] and (lead.rstrip().endswith((".", ":", "!")) or fence[2] in self._tools)
        return fence if after_sentence or _margin(line) == len(lead) else None

    def _track(self, fence: re.Match[str] | None) -> None:
        if not fence:
            return
        # Models nest fences of one length, so a fence with an info string opens, wherever it stands.
        length, has_info = len(fence[1]), bool(fence[2])
        if not self._fences or (has_info and length >= self._fences[0]):
            self._fences.append(length)
        elif not has_info and length >= self._fences[-1]:
            self._fences.pop()

    def _markdown_call(self, lines: list[str]) -> ToolCall:
        opening, *body, closing = lines
        if not any(line[: self._indent].strip() for line in body):  # indented along with its fence
            body = [line[self._indent :] or "\n" for line in body]
        name, _, header = opening.strip().lstrip("`").strip().partition(" ")
        return self._call(name, header, {}, "".join(body), "".join([opening, *body, closing.lstrip()]))

    def _xml_calls(self, source: str) -> list[ToolCall]:
        inside = source.partition(_OPEN)[2].rstrip().removesuffix(_CLOSE)
        calls: list[ToolCall] = []
        for element in _ELEMENT.finditer(inside):
            attributes = {key: unescape(one or other) for key, one, other in _ATTRIBUTE.findall(element[2])}
            body = (element[3] or "").removeprefix("\n")
            calls.append(self._call(element[1], attributes.pop("args", ""), attributes, body, "" if calls else source))
        if calls and "<" not in _ELEMENT.sub("", inside):
            return calls
        name = re.search(r"<([\w.-]+)", inside)
        return [ToolCall("", name[1] if name else "tool-use", "{}", source=source, problem=_UNCLEAR["xml"])]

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


def _margin(line: str) -> int:
    return len(line) - len(_MARGIN.sub("", line, count=1))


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
