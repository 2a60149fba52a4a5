"""OpenAI's Responses protocol, with nothing stored on their side."""

from collections.abc import Iterator

import httpx2

from deskhand.core.events import CallDelta, ReasoningDelta, TextDelta
from deskhand.core.messages import Image, Json, Message, Reasoning, Stop, Text, ToolCall, ToolResult, Usage
from deskhand.core.model import Chunk, Finished, Prompt
from deskhand.providers.faults import stream_fault
from deskhand.providers.openai_sdk import OpenAIAdapter
from deskhand.providers.wire import function_tools, image_url, sampling


class Responses(OpenAIAdapter):
    def send(self, prompt: Prompt) -> httpx2.Response:
        body: Json = {
            "model": self.model_id,
            "instructions": prompt.system,
            "input": [item for message in prompt.messages for item in _items(message, prompt)],
            "max_output_tokens": max(prompt.max_output, 16),
            "store": False,
            "stream": True,
        }
        if self.is_openai_reasoner:
            body["include"] = ["reasoning.encrypted_content"]
            body |= {"reasoning": {"summary": "auto"}} if prompt.thinking else {}
        else:
            body |= sampling(prompt)
        if prompt.tools:
            body["tools"] = [
                {"type": "function", **tool["function"], "strict": False} for tool in function_tools(prompt)
            ]
        return self.post("/responses", body)

    def read(self, events: Iterator[Json]) -> Iterator[Chunk]:
        names: list[str] = []
        for event in events:
            match event["type"].removeprefix("response."):
                case "output_text.delta" | "refusal.delta":
                    yield TextDelta(event["delta"])
                case "reasoning_summary_text.delta" | "reasoning_text.delta":
                    yield ReasoningDelta(event["delta"])
                case "output_item.added" if event["item"]["type"] == "function_call":
                    names.append(event["item"]["name"])
                case "function_call_arguments.delta" if names:
                    yield CallDelta(len(names) - 1, names[-1], event["delta"])
                case "output_item.done":
                    yield from _whole(event["item"])
                case "completed" | "incomplete":
                    yield _finished(event["response"])
                case "failed":
                    raise stream_fault(self.endpoint.vendor.name, event["response"].get("error"))
                case "error":
                    raise stream_fault(self.endpoint.vendor.name, event)


def _items(message: Message, prompt: Prompt) -> Iterator[Json]:
    if message.role == "user":
        parts = [part for part in message.parts if isinstance(part, Text | Image)]
        yield {"role": "user", "content": [_input(part, prompt) for part in parts]}
        return
    for part in message.parts:
        match part:
            case Text(text):
                # Unlabelled, a remark before a call reads to the model as a final answer.
                yield {"role": "assistant", "content": text} | ({"phase": "commentary"} if message.calls else {})
            case Reasoning(opaque=dict(item)):
                yield item
            case ToolCall(call_id, name):
                yield {"type": "function_call", "call_id": call_id, "name": name, "arguments": part.valid_arguments}
            case ToolResult(call_id, text=text, images=images):
                output = [_input(piece, prompt) for piece in part.content] if images else text
                yield {"type": "function_call_output", "call_id": call_id, "output": output}


def _input(part: Text | Image, prompt: Prompt) -> Json:
    if isinstance(part, Text):
        return {"type": "input_text", "text": part.text}
    return {"type": "input_image", "image_url": image_url(part, prompt), "detail": "auto"}


def _whole(item: Json) -> Iterator[Reasoning | ToolCall]:
    if item["type"] == "function_call":
        yield ToolCall(item["call_id"], item["name"], item["arguments"])
    elif item["type"] == "reasoning":
        summary = item.get("summary") or []
        text = "\n\n".join(piece["text"] for piece in summary or item.get("content") or [])
        # Only the done event has the final ciphertext. Without one, the id would refer to something never stored.
        cipher = item.get("encrypted_content")
        replay = {"type": "reasoning", "id": item["id"], "summary": summary, "encrypted_content": cipher}
        yield Reasoning(text, replay if cipher else None)


def _finished(response: Json) -> Finished:
    reason = (response.get("incomplete_details") or {}).get("reason")
    stop: Stop = "refused" if reason == "content_filter" else "length" if reason else "end"
    if not (usage := response.get("usage")):
        return Finished(stop, None)
    details = usage.get("input_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Finished(stop, Usage(usage["input_tokens"] - read - written, usage["output_tokens"], read, written))
