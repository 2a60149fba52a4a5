"""Child processes that never reach the terminal, end with all that they started, and die with Deskhand."""

import os
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

_MARK = "DESKHAND_PROCESS_TREE"

if sys.platform == "win32":
    from deskhand.system.windows_jobs import CREATE_SUSPENDED, Job

    _OPTIONS: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | CREATE_SUSPENDED}

    class _Group:
        def __init__(self, pid: int, mark: str) -> None:
            self._job = Job(pid)
            psutil.Process(pid).resume()  # only now, so that no child of its starts outside the job

        def is_empty(self) -> bool:
            return self._job.process_count() == 0

        def kill(self) -> None:
            self._job.close()

        release = kill

else:
    _OPTIONS: dict[str, Any] = {"start_new_session": True}

    class _Watchdog:
        """A tiny shell that holds our list of process groups, and kills them when its pipe from us closes."""

        SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 "-$group"; done'

        def __init__(self) -> None:
            self._lock = threading.Lock()
            self._groups: set[int] = set()
            self._shell: subprocess.Popen[bytes] | None = None

        def update(self, group: int, *, watched: bool) -> None:
            with self._lock:
                self._groups = self._groups | {group} if watched else self._groups - {group}
                if self._shell is None or self._shell.poll() is not None:
                    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **_OPTIONS}
                    command = ["/bin/sh", "-c", self.SCRIPT]
                    self._shell = subprocess.Popen(command, 0, stdin=subprocess.PIPE, cwd="/", env={}, **quiet)
                assert self._shell.stdin
                self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")

    _watchdog = _Watchdog()

    class _Group:
        def __init__(self, pid: int, mark: str) -> None:
            self._id, self._mark = pid, mark
            _watchdog.update(pid, watched=True)

        def is_empty(self) -> bool:
            try:
                os.killpg(self._id, 0)
            except (ProcessLookupError, PermissionError):
                return True
            return False

        def kill(self) -> None:
            strays: list[psutil.Process] = []
            with suppress(psutil.Error):
                strays = psutil.Process(self._id).children(recursive=True)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._id, signal.SIGKILL)
            for process in strays:
                with suppress(psutil.Error):
                    process.kill()
            end_marked({self._mark})
            self.release()

        def release(self) -> None:
            _watchdog.update(self._id, watched=False)


def end_marked(marks: set[str]) -> None:
    """Kill daemons that left their process group and their parent. They still carry their tree's mark."""
    if sys.platform == "win32" or not marks:
        return  # nothing leaves a job object
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if marks.intersection(process.environ().get(_MARK, "").split()):
                process.kill()


class Tree(Protocol):
    """A child and its descendants. Standard output and error share one pipe."""

    stdout: IO[bytes]
    stdin: IO[bytes] | None

    @property
    def status(self) -> int | None:
        """The child's exit code, once it has one."""

    def wait(self) -> int: ...

    def has_ended(self) -> bool:
        """Whether the child is gone, and all that stayed in its group."""

    def kill(self) -> None: ...


class ProcessTree:
    def __init__(self, command: Sequence[str], folder: Path, env: Mapping[str, str], *, stdin: int) -> None:
        self.mark = uuid.uuid4().hex
        self._process = subprocess.Popen(
            command,
            bufsize=0,
            cwd=folder,
            env={**env, _MARK: f"{os.environ.get(_MARK, '')} {self.mark}"},  # trees nest
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **_OPTIONS,
        )
        assert self._process.stdout
        self.stdout: IO[bytes] = self._process.stdout
        self.stdin: IO[bytes] | None = self._process.stdin
        self._lock = threading.Lock()
        self._group: _Group | None = _Group(self._process.pid, self.mark)

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def wait(self) -> int:
        return self._process.wait()

    def has_ended(self) -> bool:
        with self._lock:
            if self._group and self.status is not None and self._group.is_empty():
                self._group.release()  # before the system gives its id to another
                self._group = None
            return self._group is None

    def kill(self) -> None:
        with self._lock:
            group, self._group = self._group, None
        if group:
            group.kill()
        self.wait()
