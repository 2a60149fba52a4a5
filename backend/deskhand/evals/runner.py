"""Runs cases as tasks. What has a result is never run again, and what was under way goes on."""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from deskhand.core.errors import DeskhandError, InputError, NotFound, explain
from deskhand.evals.arena import Arena, require_sandbox
from deskhand.evals.case import Case, find_fault, lay_out
from deskhand.evals.plan import Plan, Variant, claimed
from deskhand.evals.results import Outcome, Result, calls_in, tool_use
from deskhand.evals.work import Work
from deskhand.runtime.runtime import Runtime
from deskhand.store.task_runs import Run
from deskhand.system.disk import read_patiently, write_atomically
from deskhand.tasks import Engine, Tasks

T = TypeVar("T")

TOOLS = ("shell", "ipython", "read", "search", "save", "append", "patch", "patch_many", "files", "document", "todo")
_POLL_SECONDS = 0.1


class Runner:
    """Any number of threads may call it."""

    def __init__(self, arena: Arena, engine: Engine, folder: Path, plan: Plan, tell: Callable[[Result], None]) -> None:
        self.arena, self._engine, self._plan, self._tell = arena, engine, plan, tell
        self._tasks, self._results = Tasks(arena), folder / "results"
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._results.mkdir(exist_ok=True)

    def run_all(self, cases: Sequence[Case], variants: Sequence[Variant]) -> list[Result]:
        trials = [(case, each, n) for n in range(self._plan.repeats) for case in cases for each in variants]
        return self.side_by_side([partial(self.run, *trial) for trial in trials])

    def side_by_side(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        with ThreadPoolExecutor(self._plan.jobs) as pool:
            try:
                waiting = set(futures := [pool.submit(job) for job in jobs])
                while waiting:  # Windows delivers Ctrl+C only between waits
                    done, waiting = wait(waiting, 0.5)
                    for future in done:
                        future.result()
                return [future.result() for future in futures]
            except BaseException:
                self.arena.stop.set()
                raise

    def run(self, case: Case, variant: Variant, repeat: int = 0) -> Result:
        terms = (case.name, case.prompt, dict(case.files), variant.model, variant.tool_format, variant.system, repeat)
        name = hashlib.sha256(repr(terms).encode()).hexdigest()[:16]
        with self._turns[name]:
            self.arena.stop.check()
            if (path := self._results / f"{name}.json").exists():
                return Result.model_validate_json(read_patiently(path)).model_copy(update={"variant": variant})
            self._start(name, case, variant)
            result = self._assess(self._await(name), self.arena.work(name), case, variant, repeat)
            if result.outcome != "error":
                write_atomically(path, result.model_dump_json().encode())
        self._tell(result)
        return result

    def _start(self, name: str, case: Case, variant: Variant) -> None:
        last = None
        with suppress(NotFound):
            last = self._tasks.get(name).last
        if last and not _is_error(last):
            return
        work = laid_out(self.arena, name, case)
        limits = {"max_steps": self._plan.max_steps, "max_cost": self._plan.max_cost}
        rights = {"profile": "workspace", "tools": TOOLS, "attended": False, "approve": self._plan.unconfined}
        terms = {**variant.model_dump(exclude={"prompt"}), **limits, **rights}
        if last:
            self._tasks.run(name)
        else:
            self._tasks.add(case.prompt, id=name, title=case.name, workspace=str(work.folder), **terms)
        self._engine.wake()

    def _await(self, name: str) -> Run:
        deadline = time.monotonic() + self._plan.timeout
        while not ((run := self._tasks.get(name).last) and run.ended):
            if trouble := self._engine.trouble:
                raise DeskhandError(f"Tasks are held up. {trouble}")
            if time.monotonic() > deadline:
                with suppress(InputError):  # it has just ended
                    self._tasks.cancel(name)
            self.arena.stop.sleep(_POLL_SECONDS)
        return run

    def _assess(self, run: Run, work: Work, case: Case, variant: Variant, repeat: int) -> Result:
        record = self.arena.conversations.get(run.conversation)
        messages = self.arena.conversations.messages(record)
        replies = [message for message in messages if message.role == "assistant"]
        work.answer = replies[-1].text if run.state == "completed" else ""
        outcome, fault = self._verdict(run, work, case)
        return Result(
            case=case.name,
            variant=variant,
            repeat=repeat,
            outcome=outcome,
            fault=fault,
            answer=work.answer,
            calls=(calls := calls_in(messages)),
            tool_use=tool_use(calls, case.usual_calls),
            steps=len(replies),
            spent=self.arena.ledger.totals(record.key),
            seconds=self._plan.timeout if run.state == "cancelled" else run.progress.seconds,
            folder=str(work.folder),
            conversation=run.conversation,
        )

    def _verdict(self, run: Run, work: Work, case: Case) -> tuple[Outcome, str]:
        if _is_error(run):
            return "error", run.progress.result
        if run.state == "cancelled":
            return "failed", f"Stopped after {self._plan.timeout:g} seconds."
        if fault := find_fault(case, work):
            return "failed", fault if run.state == "completed" else f"{run.progress.result} {fault}"
        return "passed", ""


@contextmanager
def open_runner(user: Runtime, folder: Path, plan: Plan, tell: Callable[[Result], None]) -> Iterator[Runner]:
    require_sandbox(user, plan)
    with claimed(folder), Arena(user, folder / "data", plan) as arena, ExitStack() as stack:
        engine = stack.enter_context(Engine(arena))
        stack.callback(arena.stop.set)
        yield Runner(arena, engine, folder, plan, tell)


def laid_out(arena: Arena, name: str, case: Case) -> Work:
    work = arena.work(name, fresh=True)
    try:
        lay_out(case, work)
    except Exception as error:
        raise InputError(f"{case.name} could not prepare its folder: {explain(error)}") from error
    return work


def _is_error(run: Run) -> bool:
    return run.state == "failed" and not run.progress.ending
