"""Starts Deskhand or gptme from outside, in a scratch home, against the scripted model."""

from __future__ import annotations

import json
import os
import queue
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

MODEL = "local/scripted"
TOKEN = "a-token-for-local-checks-only-0123456789"


@dataclass
class Agent:
    name: str  # "gptme", or anything else for a Deskhand build
    path: str

    @classmethod
    def parse(cls, text: str) -> Agent:
        name, _, path = text.partition("=")
        found = shutil.which(path or name)
        if not found:
            raise SystemExit(f"no such program: {path or name}")
        return cls(name, os.path.abspath(found))

    def prompt(self, workspace: Path, text: str, *flags: str) -> list[str]:
        return [self.path, "-n", "-w", str(workspace), "-m", MODEL, "--tool-format", "tool", *flags, text]

    def serve(self, port: int) -> list[str]:
        program = self.path + "-server" if self.name == "gptme" else self.path
        return [program, "serve", "--port", str(port), "--model", MODEL]


def environment(home: Path, model_url: str) -> dict[str, str]:
    """A clean environment. The scripted model is also the proxy, so no request leaves the machine."""
    proxy = model_url.removesuffix("/v1")
    return {
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "HOME": str(home),
        "DESKHAND_HOME": str(home / "deskhand"),
        "OPENAI_BASE_URL": model_url,
        "DESKHAND_SERVER_TOKEN": TOKEN,
        "GPTME_SERVER_TOKEN": TOKEN,
        "GPTME_TIKTOKEN_TIMEOUT": "0",
        "HTTP_PROXY": proxy,
        "HTTPS_PROXY": proxy,
        "NO_PROXY": "127.0.0.1,localhost",
    }


@dataclass
class Server:
    port: int
    process: subprocess.Popen[bytes]
    start_seconds: float = 0.0

    def call(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> tuple[int, Any]:
        """Send one request under /api/v2. A JSON reply comes back parsed, any other as bytes."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        try:
            connection.request(method, "/api/v2" + path, data, {**usual, **(headers or {})})
            reply = connection.getresponse()
            raw = reply.read()
        finally:
            connection.close()
        return reply.status, json.loads(raw) if "json" in reply.getheader("Content-Type", "") else raw

    def events(self, conversation: str, session: str) -> queue.Queue[dict[str, Any]]:
        """Follow a conversation's SSE stream in a thread, pings left out."""
        connection = HTTPConnection("127.0.0.1", self.port)
        path = f"/api/v2/conversations/{conversation}/events?session_id={session}"
        connection.request("GET", path, headers={"Authorization": f"Bearer {TOKEN}"})
        reply = connection.getresponse()
        received: queue.Queue[dict[str, Any]] = queue.Queue()

        def follow() -> None:
            try:
                for line in reply:
                    if line.startswith(b"data:") and (event := json.loads(line[5:]))["type"] != "ping":
                        received.put(event)
            except (OSError, ValueError, HTTPException):  # the server is stopped with streams still open
                return

        threading.Thread(target=follow, daemon=True).start()
        return received


@contextmanager
def serving(agent: Agent, home: Path, model_url: str) -> Iterator[Server]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = home / "server.log"
    started = time.monotonic()
    with log.open("ab") as output:
        env = environment(home, model_url)
        process = subprocess.Popen(agent.serve(port), env=env, cwd=home, stdout=output, stderr=output)
    server = Server(port, process)
    try:
        while True:
            if process.poll() is not None or time.monotonic() - started > 90:
                raise SystemExit(f"{agent.name} did not start:\n{log.read_text(errors='replace')[-2000:]}")
            try:
                if server.call("GET", "/server/health")[0] == 200:
                    break
            except OSError:
                pass
            time.sleep(0.005)
        server.start_seconds = time.monotonic() - started
        yield server
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
