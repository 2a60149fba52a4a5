#!/usr/bin/env python3
"""A scripted model behind the OpenAI Chat Completions protocol, on loopback.

It lets a check drive any agent from outside, with no key and no real model.

A prompt that contains `@@NAME@@` plays the script NAME, one step per request.
Each reply's text starts with `[NAME#N]`, and the next step is read back from
those tags, so the server keeps no position and serves many conversations at
once. A prompt with no marker, or one past the script's end, gets `ok`.

A step is a dict. Every key is optional:
  text     the reply's text
  calls    native tool calls: [{"name": "shell", "arguments": {"command": "ls"}}];
           `arguments` given as a string is sent as is, broken JSON included
  chunk    characters per streamed chunk (default 16)
  delay    seconds between chunks
  finish   the finish_reason to report, such as "length"
  faults   what the first tries of this step get, one each: an HTTP status
           (429 comes with Retry-After: 1), or "cut" to drop the stream midway

    python3 scripted_model.py --port 8901 --scripts scripts.json

    with ScriptedModel({"hi": [{"text": "Hello"}]}) as model:
        run_agent(base_url=model.url, prompt="@@hi@@")
        model.requests  # every request body, with its arrival time
"""

from __future__ import annotations

import argparse
import json
import re
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MARKER = re.compile(r"@@([\w.-]+)@@")
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


@dataclass
class Request:
    at: float  # time.monotonic() on arrival
    size: int
    body: Json
    script: str | None
    step: int


def text_of(message: Json) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


def locate(messages: list[Json]) -> tuple[str | None, int]:
    """Return the script named by the newest marker, and the step that is due."""
    for index in range(len(messages) - 1, -1, -1):
        names = MARKER.findall(text_of(messages[index]))
        if names and messages[index].get("role") == "user":
            tag = re.compile(rf"\[{re.escape(names[-1])}#(\d+)\]")
            played = [int(n) for m in messages[index + 1 :] for n in tag.findall(text_of(m))]
            return names[-1], max(played, default=-1) + 1
    return None, 0


def pieces(text: str, size: int) -> list[str]:
    return [text[i : i + size] for i in range(0, len(text), size)]


def tool_calls(step: Json) -> list[Json]:
    calls = []
    for call in step.get("calls", []):
        arguments = call.get("arguments", {})
        encoded = arguments if isinstance(arguments, str) else json.dumps(arguments)
        function = {"name": call["name"], "arguments": encoded}
        calls.append({"id": f"call_{uuid.uuid4().hex[:20]}", "type": "function", "function": function})
    return calls


def deltas(text: str, calls: list[Json], size: int) -> Iterator[Json]:
    yield {"role": "assistant", "content": ""}
    for piece in pieces(text, size):
        yield {"content": piece}
    for index, call in enumerate(calls):
        function = call["function"]
        yield {"tool_calls": [{**call, "index": index, "function": {**function, "arguments": ""}}]}
        for piece in pieces(function["arguments"], size):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedModel

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self.path.rstrip("/").endswith("/models"):
            model = {"id": "scripted", "object": "model", "created": 0, "owned_by": "local"}
            self.send_json(200, {"object": "list", "data": [model]})
        else:
            self.send_json(404, {"error": {"message": "not found"}})

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arrived = time.monotonic()
        if not self.path.endswith("/chat/completions"):
            self.send_json(404, {"error": {"message": "not found"}})
            return
        body = json.loads(raw)
        name, number = locate(body.get("messages", []))
        step, fault = self.server.take(Request(arrived, len(raw), body, name, number))
        if isinstance(fault, int):
            self.send_json(fault, {"error": {"message": f"scripted {fault}"}})
            return
        text = f"[{name}#{number}] {step.get('text', '')}" if step is not None else "ok"
        step = step or {}
        calls = tool_calls(step)
        finish = step.get("finish", "tool_calls" if calls else "stop")
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": body.get("model")}
        if body.get("stream"):
            stream = list(deltas(text, calls, step.get("chunk", 16)))
            self.send_stream(head, stream, finish, step.get("delay", 0), cut=fault == "cut")
            return
        message = {"role": "assistant", "content": text, **({"tool_calls": calls} if calls else {})}
        choice = {"index": 0, "message": message, "finish_reason": finish}
        self.send_json(200, {**head, "object": "chat.completion", "choices": [choice], "usage": USAGE})

    def send_json(self, status: int, payload: Json) -> None:
        data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(data)

    def send_stream(self, head: Json, stream: list[Json], finish: str, delay: float, cut: bool) -> None:
        def send(data: str) -> None:
            frame = f"data: {data}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))

        def send_chunk(choices: list[Json], **more: Any) -> None:
            send(json.dumps({**head, "object": "chat.completion.chunk", "choices": choices, **more}))

        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        try:
            for delta in stream[: len(stream) // 2 + 1] if cut else stream:
                send_chunk([{"index": 0, "delta": delta, "finish_reason": None}])
                if delay:
                    time.sleep(delay)
            if cut:
                self.close_connection = True
                return
            send_chunk([{"index": 0, "delta": {}, "finish_reason": finish}])
            send_chunk([], usage=USAGE)
            send("[DONE]")
            self.wfile.write(b"0\r\n\r\n")
        except OSError:  # the agent hung up, as it does on an interrupt
            self.close_connection = True


class ScriptedModel(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, scripts: dict[str, list[Json]] | None = None, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.scripts = scripts or {}
        self.requests: list[Request] = []
        self._tries: Counter[tuple[str | None, int]] = Counter()
        self._lock = threading.Lock()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/v1"

    def take(self, request: Request) -> tuple[Json | None, int | str | None]:
        """Record a request; return its step, and the fault that this try gets."""
        steps = self.scripts.get(request.script or "", [])
        with self._lock:
            self.requests.append(request)
            tries = self._tries[request.script, request.step]
            self._tries[request.script, request.step] += 1
        if request.step >= len(steps):
            return None, None
        faults = steps[request.step].get("faults", [])
        return steps[request.step], faults[tries] if tries < len(faults) else None

    def handle_error(self, request: Any, client_address: Any) -> None:
        pass  # agents are killed mid-request on purpose

    def __enter__(self) -> ScriptedModel:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exc: object) -> None:
        self.shutdown()
        self.server_close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--port", type=int, default=8901)
    parser.add_argument("--scripts", type=Path, help="a JSON file: {name: [step, ...]}")
    args = parser.parse_args()
    model = ScriptedModel(json.loads(args.scripts.read_text()) if args.scripts else {}, args.port)
    print(model.url, flush=True)
    model.serve_forever()
