import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from deskhand.core.cancel import Cancel
from deskhand.core.effects import Effect, Runs
from deskhand.core.errors import ToolError
from deskhand.core.tool import Arguments, Output, Progress, tool
from deskhand.system.shells import ShellProgram, State, find_shell
from deskhand.tools.children import Child, Children

MAX_JOBS = 20
MAX_SECONDS = 24 * 3600


class Shell:
    """One agent's shell: its folder, its variables and its background jobs."""

    def __init__(self, children: Children, folder: Path, chosen: str | None, timeout: float) -> None:
        self._children, self._root, self._chosen = children, folder, chosen
        self._state = State(folder)
        self.timeout = timeout
        self.jobs: dict[int, Child] = {}

    @cached_property
    def program(self) -> ShellProgram:
        return find_shell(self._chosen)

    @property
    def folder(self) -> Path:
        return self._state.folder if self._state.folder.is_dir() else self._root

    def run(self, command: str, timeout: float, watch: Callable[[str], None], cancel: Cancel) -> Output:
        before = self.folder
        child, stem = self._start(command, watch)
        finished = cancel.wait_for(child.ended, timeout)
        if not finished:
            child.kill()
        child.watch(None)
        self._state = (self.program.state_after(stem) if finished else None) or self._state
        for leftover in stem.parent.glob(f"{stem.name}.*"):
            with suppress(OSError):
                leftover.unlink()
        status = child.tree.process.returncode
        notes = [f"[The folder is now {self.folder}]"] if self.folder != before else []
        if finished:
            notes += [f"[Exit code {status}]"] if status else []
        elif cancel.is_set():
            notes += ["[Interrupted by the user.]"]
        else:
            notes += [f"[Stopped after {timeout:g} seconds. Give a longer timeout, or run it in the background.]"]
        text = "\n".join(filter(None, [child.capture.take().rstrip(), *notes]))
        return Output(text or "(No output.)", is_error=bool(status) or not finished)

    def start_job(self, command: str) -> int:
        if sum(not job.ended.is_set() for job in self.jobs.values()) >= MAX_JOBS:
            raise ToolError(f"{MAX_JOBS} background jobs are running, which is the limit. Stop one first.")
        number = len(self.jobs) + 1
        self.jobs[number], _ = self._start(command, None)
        return number

    def _start(self, command: str, watch: Callable[[str], None] | None) -> tuple[Child, Path]:
        stem = self._children.scratch / uuid.uuid4().hex
        line, variables = self.program.prepare(command, self._state, stem)
        variables |= self._children.outputs.vault.variables(command)
        return self._children.start(line, self.folder, variables=variables, typed_into=not watch, watch=watch), stem


class ShellArgs(Arguments):
    command: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    background: bool = Field(False, description="Return at once with a number for the job tool.")
    timeout: float | None = Field(None, gt=0, le=MAX_SECONDS, description="Seconds.")


def _runs(args: ShellArgs, session: Shell) -> list[Effect]:
    return [Runs(args.command, session.program.language)]


@tool(effects=_runs, body="command")
def shell(args: ShellArgs, session: Shell, progress: Progress, cancel: Cancel) -> Output:
    """Run a command. The folder and variables carry over. It gets no input, so nothing interactive works."""
    if not args.background:
        return session.run(args.command, args.timeout or session.timeout, progress.write, cancel)
    number = session.start_job(args.command)
    return _report(number, session.jobs[number], 0.5, cancel)


class JobArgs(Arguments):
    id: int
    action: Literal["poll", "write", "stop"] = "poll"
    input: str = Field("", description="For write. Include the line end.")
    wait: float = Field(1, ge=0, le=MAX_SECONDS, description="Seconds to wait for the job to end.")


@tool(effects=lambda args: [Runs(args.input, "input")] if args.action == "write" else [])
def job(args: JobArgs, session: Shell, children: Children, cancel: Cancel) -> Output:
    """Get a background job's new output, write to its input, or stop it."""
    if not (child := session.jobs.get(args.id)):
        raise ToolError(f"There is no job {args.id}; jobs end when Deskhand exits. Known: {list(session.jobs)}.")
    if args.action == "stop":
        child.kill()
        return Output(f"{child.capture.take().rstrip()}\n[Job {args.id} was stopped.]".lstrip())
    if args.action == "write":
        if child.ended.is_set():
            raise ToolError(f"Job {args.id} has ended, so it takes no input. Poll it for its last output.")
        child.type(children.outputs.vault.reveal(args.input))
    return _report(args.id, child, args.wait, cancel)


def _report(number: int, child: Child, wait: float, cancel: Cancel) -> Output:
    status = child.tree.process.returncode if cancel.wait_for(child.ended, wait) else None
    state = "is running" if status is None else f"ended with exit code {status}"
    return Output(f"{child.capture.take().rstrip()}\n[Job {number} {state}.]".lstrip(), is_error=bool(status))
