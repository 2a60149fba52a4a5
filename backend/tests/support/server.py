"""The real server in a process of its own, and clients for its API, its event stream and its socket."""

import base64
import json
import queue
import threading
from contextlib import suppress

import httpx2
from websockets.sync.client import connect

TOKEN = "a-token-for-tests-0123456789"


class Server:
    def __init__(self, process, workspace, stack, token=TOKEN):
        self.process, self.workspace, self.token, self._stack = process, workspace, token, stack
        line = process.stdout.readline()
        assert line.startswith("Deskhand is ready at "), line + process.communicate()[1]
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        limits = httpx2.Limits(max_connections=None)
        client = httpx2.Client(base_url=f"{self.url}/api/v2", trust_env=False, timeout=60, limits=limits)
        self.http = stack.enter_context(client)

    def request(self, method, path, body=None, headers=None, **more):
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        return self.http.request(method, path, json=body, headers={k: v for k, v in headers.items() if v}, **more)

    def __call__(self, line, body=None, status=200, **more):
        """As in server("GET /models"). A path that starts with ~ is in the conversation c."""
        method, path = line.split(" ", 1)
        reply = self.request(method, path.replace("~", "/conversations/c", path[0] == "~"), body, **more)
        assert reply.status_code == status, reply.text
        if status >= 400:
            return reply.json()["error"]
        return reply.json() if "json" in reply.headers["Content-Type"] else reply

    def create(self, name="c", *said, **chat):
        """Return the session's id."""
        messages = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
        config = {"chat": {"workspace": str(self.workspace), **chat}}
        return {
            "session_id": self(f"PUT /conversations/{name}", {"config": config, "messages": messages})["session_id"]
        }

    def texts(self, name="c"):
        return [each["content"] for each in self(f"GET /conversations/{name}")["log"] if not each.get("hide")]

    def socket(self, after=None, token=None, **more):
        bearer = base64.urlsafe_b64encode((token or self.token).encode()).decode().rstrip("=")
        url = f"ws://127.0.0.1:{self.port}/api/v2/socket" + ("" if after is None else f"?after={after}")
        return Socket(
            self._stack.enter_context(connect(url, subprotocols=["deskhand", f"bearer.{bearer}"], proxy=None, **more))
        )

    def events(self, query="", name="c"):
        headers = {"Authorization": f"Bearer {self.token}"}
        request = self.http.build_request("GET", f"/conversations/{name}/events?{query}", headers=headers)
        return Events(self.http.send(request, stream=True))


class _Listener:
    def until(self, kind):
        """`seen` keeps all that came."""
        while True:
            self.seen.append(event := self.next())
            if event["type"] == kind:
                return event
            assert event["type"] not in ("error", "run_failed"), event

    def kinds(self):
        return [event["type"] for event in self.seen]


class Socket(_Listener):
    def __init__(self, connection):
        self.connection, self.seen = connection, []
        self.ready = self.next()

    def next(self):
        frame = json.loads(self.connection.recv(timeout=60))
        return frame | frame.pop("event", {})


class Events(_Listener):
    def __init__(self, reply):
        self.seen, self._queue = [], queue.SimpleQueue()
        threading.Thread(target=self._read, args=(reply,), daemon=True).start()
        self.connected = self.next()

    def next(self):
        return self._queue.get(timeout=60)

    def _read(self, reply):
        with suppress(httpx2.HTTPError):
            for line in filter(None, reply.iter_lines()):
                self._queue.put(json.loads(line.removeprefix("data: ")))
        self._queue.put({"type": "closed"})
