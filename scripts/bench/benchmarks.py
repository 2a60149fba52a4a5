"""Deskhand's own benchmarks, against an instant scripted model. Exits with 1 if a figure misses its target.

make bench ARGS="[NAME ...]"
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from deskhand import Runtime
from deskhand.core.messages import Message, Summary, Text, ToolCall, ToolResult, said
from deskhand.store.chat import Chat
from scripted_model import Json, ScriptedModel

RUNS = 5
SCRIPTS: dict[str, list[Json]] = {
    "hello": [{"text": "Hello."}],
    "tail": [{"calls": [{"name": "read", "arguments": {"path": "big.log", "start_line": -20}}]}, {"text": "Read."}],
}


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    most: float | None = None


def launch(folder: Path, script: str, *flags: str) -> tuple[list[float], float]:
    """Run the real command. Return when each request came, in ms from the launch, and the peak memory in MB."""
    with ScriptedModel(SCRIPTS) as model:
        env = {"DESKHAND_HOME": str(folder / "home"), "OPENAI_BASE_URL": model.url, "DESKHAND_TITLES": "0"}
        command = [sys.executable, "-m", "deskhand", "-n", "-w", str(folder), "-m", "local/scripted", *flags]
        quiet = subprocess.DEVNULL
        started, peak = time.monotonic(), 0
        process = psutil.Popen(
            [*command, f"@@{script}@@"], env={**os.environ, **env}, stdin=quiet, stdout=quiet, stderr=quiet
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode or len(model.requests) != len(SCRIPTS[script]):
            raise SystemExit(f"{command} made {len(model.requests)} requests, and exited with {process.returncode}.")
        return [(request.at - started) * 1000 for request in model.requests], peak / 1e6


def write_history(folder: Path, length: int, *, summarised: bool) -> str:
    """Turns of four messages. A summarised one is compacted every 1,000, as its size would have made it."""
    words = "lorem ipsum dolor sit amet " * (8 if summarised else 1)
    with Runtime(folder / "home") as runtime:
        chat = Chat(runtime.conversations, runtime.conversations.create(None, folder, {}))
        for position in range(length):
            call = ToolCall(f"call_{position // 4}", "read", '{"path": "notes.txt"}')
            turn = [
                said("user", words),
                Message("assistant", (Text(words), call)),
                Message("tool", (ToolResult(call.id, call.name, words),)),
                said("assistant", words),
            ]
            if summarised and position % 1000 == 0 < position:
                chat.commit(Message("system", (Summary(words * 10, position - 101),), hidden=True, sent=False))
            chat.commit(turn[position % 4])
        return chat.record.id


def resume(folder: Path) -> Iterator[Figure]:
    def measure(length: int, *, summarised: bool) -> tuple[float, float]:
        names = [write_history(folder, length, summarised=summarised) for _ in range(RUNS)]
        runs = [launch(folder, "hello", "--name", name) for name in names]
        return median(requests[0] for requests, _ in runs), max(peak for _, peak in runs)

    short, _ = measure(50, summarised=False)
    yield Figure("resume 50 messages, ms", short)
    for kind, summarised in (("short messages, all sent", False), ("long messages, compacted", True)):
        took, peak = measure(5000, summarised=summarised)
        yield Figure(f"resume 5,000 {kind}, ms", took, 2 * short)
        yield Figure("  peak memory, MB", peak, 160)


def tail(folder: Path) -> Iterator[Figure]:
    with (folder / "big.log").open("wb") as log:
        log.writelines([b"2026-01-01 12:00:00 INFO a line of fifty bytes ok\n" * 20_000] * 500)
    runs = [launch(folder, "tail") for _ in range(RUNS)]
    yield Figure("read the end of a 500 MB file, ms", median(second - first for (first, second), _ in runs))
    yield Figure("  peak memory, MB", max(peak for _, peak in runs), 160)


BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {"resume": resume, "tail": tail}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        raise SystemExit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
    missed = False
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            for figure in BENCHMARKS[name](Path(scratch).resolve()):
                over = figure.most is not None and figure.value > figure.most
                target = "" if figure.most is None else f"  at most {figure.most:.0f}{'  MISSED' * over}"
                print(f"{figure.name:52}{figure.value:8.1f}{target}", flush=True)
                missed |= over
    raise SystemExit(missed)
