"""A sandbox that has started, seen from outside. One start serves many commands, which share its loopback."""

import json
import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import IO

from deskhand.system.own_programs import LAUNCHER, own_program
from deskhand.system.processes import ProcessTree
from deskhand.system.sandbox import bubblewrap, seatbelt
from deskhand.system.sandbox.confinement import Confinement, Kind

assert sys.platform != "win32"

_PATIENCE = 20  # seconds


class RunningSandbox:
    def __init__(self, kind: Kind, confinement: Confinement, env: Mapping[str, str], outside: Path) -> None:
        """Raises OSError unless it starts, and a trial write to the folder `outside` is refused."""
        wrapper = {"bubblewrap": bubblewrap.command, "Seatbelt": seatbelt.command}.get(kind, lambda _: [])(confinement)
        command = [*wrapper, *own_program(LAUNCHER)]
        self._launched: list[Launched] = []
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_PATIENCE)
        with theirs:
            self._launcher = ProcessTree(command, Path("/"), env, stdin=theirs.fileno())
        with suppress(OSError):
            self._control.sendall(json.dumps([kind, astuple(confinement), str(outside)]).encode() + b"\n")
            if self._control.recv(1):
                return
        select.select([self._launcher.stdout], [], [], 1)  # for its last words
        self._launcher.kill()
        said = self._launcher.stdout.read().decode(errors="replace").strip()
        self.close()
        raise OSError(said.rpartition("\n")[2] or "it did not start")

    @property
    def is_alive(self) -> bool:
        return self._launcher.status is None

    @property
    def is_idle(self) -> bool:
        return all(tree.has_ended() for tree in self._launched)

    def start(self, command: Sequence[str], folder: Path, env: Mapping[str, str], *, typed_into: bool) -> "Launched":
        line, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"+"], [theirs.fileno()])
        line.settimeout(_PATIENCE)
        line.sendall(json.dumps([command, str(folder), env, typed_into]).encode() + b"\n")
        first, pipes, _, _ = socket.recv_fds(line, 1, 2)
        if not pipes:
            with line:
                number = first + line.recv(8)
            raise OSError(0, os.strerror(int(number)) if number.isdigit() else "The sandbox has ended")
        line.settimeout(None)
        self._launched = [*(tree for tree in self._launched if not tree.has_ended()), Launched(line, pipes, self)]
        return self._launched[-1]

    def close(self) -> None:
        self._launcher.kill()
        self._launcher.stdout.close()
        self._control.close()


class Launched:
    """A process tree in a sandbox."""

    def __init__(self, line: socket.socket, pipes: list[int], sandbox: RunningSandbox) -> None:
        self._line, self._sandbox = line, sandbox
        for pipe in pipes:
            os.set_inheritable(pipe, False)
        self.stdout: IO[bytes] = os.fdopen(pipes[0], "rb", buffering=0)
        self.stdin: IO[bytes] | None = os.fdopen(pipes[1], "wb", buffering=0) if pipes[1:] else None
        self.status: int | None = None
        self._exited, self._gone = threading.Event(), threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def wait(self) -> int:
        self._exited.wait()
        return self.status or 0

    def has_ended(self) -> bool:
        return self._gone.is_set()

    def kill(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        if not self._gone.wait(3):  # a command can stop the launcher
            self._sandbox.close()

    def _listen(self) -> None:
        status = -int(signal.SIGKILL)  # unless it says otherwise, it went down with the sandbox
        with self._line, suppress(OSError):
            with suppress(OSError, ValueError):
                status = int(self._line.recv(16))
            self.status = status
            self._exited.set()
            self._line.recv(1)
        self._gone.set()
