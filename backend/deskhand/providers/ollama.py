"""Ollama's own protocol. Its OpenAI-compatible one cannot set the context size, and cuts long prompts silently."""

import json
from collections.abc import Iterator

import httpx2

from deskhand.core.events import ReasoningDelta, TextDelta
from deskhand.core.messages import Json, Message, Reasoning, ToolCall, Usage
from deskhand.core.model import Chunk, Finished, Prompt
from deskhand.providers.wire import HttpAdapter, function_tools, image_base64, sampling


class Ollama(HttpAdapter):
    def send(self, prompt: Prompt) -> httpx2.Response:
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        body: Json = {
            "model": self.model_id,
            "messages": system + [_message(message, prompt) for message in prompt.messages],
            # Always the budgeted window: a change of num_ctx reloads the model.
            "options": {"num_ctx": self.info.context, "num_predict": prompt.max_output, **sampling(prompt)},
            "truncate": False,
            "stream": True,
        }
        if self.info.reasoning != "none":
            body["think"] = prompt.thinking
        if prompt.tools:
            body["tools"] = function_tools(prompt)
        request = self.http.build_request("POST", "/api/chat", json=body, headers=self.endpoint.headers)
        return self.http.send(request, stream=True)

    def read(self, events: Iterator[Json]) -> Iterator[Chunk]:
        for event in events:
            message = event.get("message") or {}
            if message.get("thinking"):
                yield ReasoningDelta(message["thinking"])
            if message.get("content"):
                yield TextDelta(message["content"])
            for call in message.get("tool_calls") or []:
                function = call["function"]
                yield ToolCall(call.get("id", ""), function["name"], json.dumps(function.get("arguments") or {}))
            if event.get("done"):
                usage = Usage(event.get("prompt_eval_count", 0), event.get("eval_count", 0))
                yield Finished("length" if event.get("done_reason") == "length" else "end", usage)


def _message(message: Message, prompt: Prompt) -> Json:
    if message.results:
        result = message.results[0]
        return {"role": "tool", "tool_call_id": result.call_id, "tool_name": result.name, "content": result.text}
    optional = {
        "images": [image_base64(image, prompt) for image in message.images],
        "thinking": "".join(part.text for part in message.parts if isinstance(part, Reasoning)),
        "tool_calls": [{"id": c.id, "function": {"name": c.name, "arguments": c.values}} for c in message.calls],
    }
    return {"role": message.role, "content": message.text} | {key: value for key, value in optional.items() if value}
