"""A scripted model on loopback. It speaks all five protocols, and records what it was sent."""

import json
import threading
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

from deskhand.core import compaction
from deskhand.runtime import titles
from tests.support.streams import PROTOCOLS


@dataclass
class Call:
    name: str
    arguments: str
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")


@dataclass
class Reply:
    text: str = ""
    calls: tuple = ()
    thought: str = ""
    signature: str | None = "signed"
    redacted: str = ""
    cut_off: bool = False  # by the output limit
    frames: list | None = None  # sent instead of a well-formed stream
    after: int | None = None  # send only this many frames
    stall: bool = False  # then go silent until the client hangs up


@dataclass
class Refusal:
    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    code: str | None = None


def say(text, **more):
    return Reply(text, **more)


def call(tool, /, **arguments):
    return Reply(calls=(Call(tool, json.dumps(arguments)),))


def together(*replies, **more):
    return Reply(calls=tuple(each for reply in replies for each in reply.calls), **more)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    size: int

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def roles(self):
        return [message["role"] for message in self.messages]

    @property
    def system(self):
        return self.messages[0]["content"]

    @property
    def tool_results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]

    @property
    def tool_names(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def text(self):
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def images(self):
        parts = (p for m in self.messages if isinstance(m["content"], list) for p in m["content"])
        return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.lookups.append(Request(self.path, dict(self.headers), {}, 0))
        page = self.server.pages.get(self.path, Refusal(404))
        self.refuse(page) if isinstance(page, Refusal) else self.send_json(200, page)

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        protocol = next((entry for end, entry in PROTOCOLS.items() if self.path.endswith(end)), None)
        if not protocol:
            return self.do_GET()
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.take(Request(self.path, headers, json.loads(raw), len(raw)))
        return self.refuse(step) if isinstance(step, Refusal) else self.stream(step, *protocol)

    def refuse(self, refusal):
        if self.path.endswith("/converse-stream"):
            body = {"message": refusal.message}
        elif self.path.startswith("/api/"):
            body = {"error": refusal.message}
        else:
            body = {"error": {"message": refusal.message, "type": refusal.code, "code": refusal.code}}
        self.send_json(refusal.status, body, refusal.headers)

    def send_json(self, status, body, headers=None):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def stream(self, reply, frames, content_type):
        if reply.after != 0:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        for frame in islice(reply.frames or frames(reply), reply.after):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
        if reply.stall:
            self.server.stalled.set()
            with suppress(OSError):
                self.rfile.read(1)
            self.server.hung_up.set()
        elif reply.after is None:
            self.wfile.write(b"0\r\n\r\n")
            return
        self.close_connection = True


class ScriptedModel(ThreadingHTTPServer):
    """A step is a Reply, a Refusal, or a function from the Request to one. Titles and summaries take no step."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.root}/v1"
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self.requests, self.summaries, self.titles, self.lookups = [], [], [], []
        self.summary, self.title = say("THE SUMMARY"), say("A Scripted Title")
        self.otherwise = Refusal(400, "the script has ended")
        self.stalled, self.hung_up = threading.Event(), threading.Event()
        self.connections = 0
        self._steps = deque()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *steps):
        self._steps.extend(steps)

    def take(self, request):
        if titles.INSTRUCTIONS in request.text:
            self.titles.append(request)
            step = self.title
        elif compaction.INSTRUCTIONS in request.text:
            self.summaries.append(request)
            step = self.summary
        else:
            self.requests.append(request)
            step = self._steps.popleft() if self._steps else self.otherwise
        return step(request) if callable(step) else step

    def verify_request(self, request, address):
        self.connections += 1
        return True

    def handle_error(self, request, address):
        """Clients hang up on purpose."""

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
