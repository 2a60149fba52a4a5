#!/usr/bin/env python3
"""Times Deskhand beside gptme on the same work, in one run, against an instant scripted model.

    uv venv peer && uv pip install -p peer --compile-bytecode 'gptme[server]==0.35.1'
    python3 yardstick.py cli    deskhand=.venv/bin/deskhand gptme=peer/bin/gptme
    python3 yardstick.py server deskhand=.venv/bin/deskhand gptme=peer/bin/gptme

Lower is better everywhere. With both agents given, each figure is held against its
target ratio, and the exit status is 1 if one falls short. Linux only.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median

from agents import Agent, environment, serving
from scripted_model import Json, Request, ScriptedModel

assert sys.platform == "linux"

Figures = dict[str, float]

# How many times lower than gptme's each figure must be.
TARGETS = {
    "--version, ms": 5,
    "launch to first request, ms": 2.5,
    "first request, kB": 4,
    "shell step near 10, ms": 10,
    "shell step near 200, ms": 25,
    "launch to healthy, ms": 4,
    "idle memory, MB": 2,
    "first list, ms": 10,
    "list after a write, ms": 1,
    "search after a write, ms": 50,
}
STEPS = 205
SCRIPTS: dict[str, list[Json]] = {
    "hello": [{"text": "Hello."}],
    "steps": [{"calls": [{"name": "shell", "arguments": {"command": f"echo {n} > out.txt"}}]} for n in range(STEPS)],
}


def timed(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return (time.monotonic() - started) * 1000


def play(agent: Agent, home: Path, script: str) -> tuple[float, list[Request]]:
    """Run a script up to its last request. Return the launch time and one request per step."""
    workspace = Path(tempfile.mkdtemp(dir=home))
    last = len(SCRIPTS[script]) - 1
    with ScriptedModel(SCRIPTS) as model, (home / "cli.log").open("wb") as log:

        def steps() -> dict[int, Request]:  # side requests, such as for a title, carry no tools
            return {r.step: r for r in reversed(model.requests) if r.script == script and r.body.get("tools")}

        started = time.monotonic()
        process = subprocess.Popen(
            agent.prompt(workspace, f"@@{script}@@"),
            env=environment(home, model.url),
            cwd=workspace,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        while last not in steps() and process.poll() is None and time.monotonic() - started < 600:
            time.sleep(0.1)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        played = steps()
    out = workspace / "out.txt"
    if last not in played or (last and not (out.exists() and out.read_text().strip() in (str(last - 1), str(last)))):
        raise SystemExit(f"{agent.name} did not do the work:\n{(home / 'cli.log').read_text()[-2000:]}")
    return started, [played[step] for step in sorted(played)]


def measure_cli(agent: Agent, home: Path, args: argparse.Namespace) -> Figures:
    with ScriptedModel() as model:
        env = environment(home, model.url)
        version = [agent.path, "--version"]
        versions = [
            timed(lambda: subprocess.run(version, env=env, capture_output=True, check=True)) for _ in range(args.runs)
        ]
    firsts = [play(agent, home, "hello") for _ in range(args.runs + 1)][1:]  # the first sets up the home
    gaps = [(b.at - a.at) * 1000 for a, b in pairwise(play(agent, home, "steps")[1])]
    return {
        "--version, ms": median(versions),
        "launch to first request, ms": median((requests[0].at - started) * 1000 for started, requests in firsts),
        "first request, kB": firsts[0][1][0].size / 1000,
        "shell step near 10, ms": median(gaps[5:20]),
        "shell step near 200, ms": median(gaps[-15:]),
    }


def write_history(folder: Path, count: int) -> None:
    """Write conversations in gptme's format. One in a thousand is about an aardvark."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghlmnprstaeiou", k=rng.randint(3, 9))) for _ in range(5000)]
    for number in range(count):
        conversation = folder / f"2026-01-01-chat-{number}"
        conversation.mkdir(parents=True)
        topic = "aardvark" if number % 1000 == 0 else rng.choice(words)
        (conversation / "config.toml").write_text(f'[chat]\nname = "About {topic}"\n')
        with (conversation / "conversation.jsonl").open("w") as file:
            for turn in range(10):
                text = " ".join([topic, *rng.choices(words, k=60)])
                role = ("user", "assistant")[turn % 2]
                print(json.dumps({"role": role, "content": text, "timestamp": f"2026-01-01T10:00:0{turn}"}), file=file)


def memory_mb(pid: int) -> float:
    """Resident memory of a process and its descendants."""
    process = Path(f"/proc/{pid}")
    own = int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    children = [int(child) for task in process.glob("task/*/children") for child in task.read_text().split()]
    return own + sum(map(memory_mb, children))


def measure_server(agent: Agent, home: Path, args: argparse.Namespace) -> Figures:
    history = home / ".local/share/gptme/logs"
    write_history(history, args.conversations)
    with ScriptedModel() as model:
        if agent.name != "gptme":
            command = [agent.path, "import", "gptme", str(history)]
            subprocess.run(command, env=environment(home, model.url), capture_output=True, check=True)
        starts = []
        for _ in range(args.runs):
            with serving(agent, home, model.url) as server:
                starts.append(server.start_seconds * 1000)
        with serving(agent, home, model.url) as server:
            time.sleep(3)
            idle = memory_mb(server.process.pid)

            def listing(query: str, expected: int) -> None:
                status, found = server.call("GET", f"/conversations?limit=50{query}")
                if status != 200 or len(found) != expected:
                    raise SystemExit(
                        f"{agent.name}: expected {expected} conversations, got {status} {str(found)[:300]}"
                    )

            def after_a_write(query: str, expected: int) -> float:
                server.call("POST", "/conversations/2026-01-01-chat-1", {"role": "user", "content": "One more."})
                return timed(lambda: listing(query, expected))

            matches = len(range(0, args.conversations, 1000))
            return {
                "launch to healthy, ms": median(starts),
                "idle memory, MB": idle,
                "first list, ms": timed(lambda: listing("", 50)),
                "list after a write, ms": median(after_a_write("", 50) for _ in range(args.runs)),
                "search after a write, ms": median(after_a_write("&q=aardvark", matches) for _ in range(args.runs)),
            }


def report(results: dict[str, Figures]) -> int:
    peer = results.get("gptme")
    ours = next((figures for name, figures in results.items() if name != "gptme"), None)
    print(f"{'':30}" + "".join(f"{name:>12}" for name in results))
    short = 0
    for figure in next(iter(results.values())):
        line = f"{figure:30}" + "".join(f"{figures[figure]:12.1f}" for figures in results.values())
        if peer and ours:
            ratio = peer[figure] / ours[figure]
            short += ratio < TARGETS[figure]
            line += f"{ratio:9.1f}x  target {TARGETS[figure]}x{'  SHORT' * (ratio < TARGETS[figure])}"
        print(line)
    if peer and ours:
        print(f"{len(ours) - short} of {len(ours)} targets hold")
    return short


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cli", "server"])
    parser.add_argument("agents", nargs="+", type=Agent.parse, metavar="NAME=PATH")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--conversations", type=int, default=10_000)
    options = parser.parse_args()
    measure = measure_cli if options.what == "cli" else measure_server
    measured = {}
    for one in options.agents:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            measured[one.name] = measure(one, Path(scratch).resolve(), options)
    raise SystemExit(bool(report(measured)))
