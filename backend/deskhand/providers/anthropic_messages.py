"""Anthropic's Messages protocol, with prompt caching and thinking."""

import json
from collections.abc import Iterator
from dataclasses import replace

import anthropic
import httpx2

from deskhand.core.events import CallDelta, ReasoningDelta, TextDelta
from deskhand.core.messages import Image, Json, Part, Reasoning, Stop, Text, ToolCall, ToolResult, Usage
from deskhand.core.model import Chunk, Finished, ModelInfo, Prompt
from deskhand.providers.claude import OpenBlock, thinking_option, turns, turns_to_cache
from deskhand.providers.wire import Endpoint, HttpAdapter, image_base64, sampling

_STOPS: dict[str, Stop] = {"max_tokens": "length", "model_context_window_exceeded": "length", "refusal": "refused"}
_CACHED = {"cache_control": {"type": "ephemeral"}}
_COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_input_tokens": "cache_read_tokens",
    "cache_creation_input_tokens": "cache_creation_tokens",
}


class AnthropicMessages(HttpAdapter):
    sdk_errors = (anthropic.APIConnectionError,)

    def __init__(self, endpoint: Endpoint, info: ModelInfo) -> None:
        super().__init__(endpoint, info)
        self._client = anthropic.Anthropic(
            api_key=endpoint.key or "none",
            base_url=endpoint.url,
            default_headers=endpoint.vendor.headers,
            http_client=self.http,
            timeout=self.http.timeout,
            max_retries=0,
        )

    def send(self, prompt: Prompt) -> httpx2.Response:
        content = json.dumps(self._body(prompt), separators=(",", ":")).encode()
        try:
            return self._client.post("/v1/messages", cast_to=httpx2.Response, content=content, stream=True)
        except anthropic.APIStatusError as error:
            return error.response

    def read(self, events: Iterator[Json]) -> Iterator[Chunk]:
        block, calls, usage, stop = OpenBlock(), 0, Usage(), None
        for event in events:
            match event["type"]:
                case "message_start":
                    usage = _counted(usage, event["message"].get("usage"))
                case "content_block_start":
                    start = event["content_block"]
                    block = OpenBlock(start.get("id", ""), start.get("name", ""), redacted=start.get("data", ""))
                    calls += bool(block.name)
                case "content_block_delta":
                    yield from _extend(block, event["delta"], calls - 1)
                case "content_block_stop":
                    yield from block.close()
                case "message_delta":
                    usage, stop = _counted(usage, event.get("usage")), event["delta"].get("stop_reason") or stop
                case "message_stop" if stop:
                    yield Finished(_STOPS.get(stop, "end"), usage)

    def _body(self, prompt: Prompt) -> Json:
        messages = turns(prompt, lambda part: _block(part, prompt))
        body: Json = {"model": self.model_id, "max_tokens": prompt.max_output, "messages": messages, "stream": True}
        if prompt.system:
            body["system"] = [{"type": "text", "text": prompt.system, **_CACHED}]
        for turn in turns_to_cache(messages):
            turn["content"][-1] |= _CACHED
        if prompt.tools:
            body["tools"] = [
                {"name": t.name, "description": t.description, "input_schema": t.parameters} for t in prompt.tools
            ]
        if thinking := thinking_option(prompt, self.info):
            body["thinking"] = thinking
        elif self.info.reasoning != "adaptive":  # those models refuse sampling options
            body |= sampling(prompt)
        return body


def _block(part: Part, prompt: Prompt) -> Json:
    match part:
        case Text(text):
            return {"type": "text", "text": text}
        case Image(media_type=media_type):
            source = {"type": "base64", "media_type": media_type, "data": image_base64(part, prompt)}
            return {"type": "image", "source": source}
        case Reasoning(opaque={"redacted": data}):
            return {"type": "redacted_thinking", "data": data}
        case Reasoning(text, opaque={"signature": signature}):
            return {"type": "thinking", "thinking": text, "signature": signature}
        case ToolCall(call_id, name):
            return {"type": "tool_use", "id": call_id, "name": name, "input": part.values}
        case ToolResult(call_id, images=images, is_error=is_error):
            # An error result may hold only text.
            content = [_block(piece, prompt) for piece in part.content]
            return {
                "type": "tool_result",
                "tool_use_id": call_id,
                "content": content,
                "is_error": is_error and not images,
            }
    raise ValueError(f"a fitted history holds no {part.type} part")


def _extend(block: OpenBlock, delta: Json, call_index: int) -> Iterator[Chunk]:
    match delta["type"]:
        case "text_delta":
            yield TextDelta(delta["text"])
        case "thinking_delta":
            block.text += delta["thinking"]
            yield ReasoningDelta(delta["thinking"])
        case "signature_delta":
            block.signature += delta["signature"]
        case "input_json_delta":
            block.text += delta["partial_json"]
            yield CallDelta(call_index, block.name, delta["partial_json"])


def _counted(usage: Usage, counts: Json | None) -> Usage:
    """Counts are cumulative, and a later event may leave some out."""
    return replace(usage, **{ours: counts[theirs] for theirs, ours in _COUNTS.items() if counts and counts.get(theirs)})
