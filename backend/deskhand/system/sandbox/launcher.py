"""The process that lives in a sandbox and starts its commands, which inherit its limits.

Its input is a socket, over which each command brings a line of its own. On that line go: the request, as JSON; the
command's pipes; its exit code; and last a close, which from either side means that the command's tree is to be gone.
"""

import json
import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

from deskhand.system.processes import ProcessTree
from deskhand.system.sandbox.confinement import Confinement

assert sys.platform != "win32"

if sys.platform == "linux":
    from deskhand.system.sandbox import landlock, seccomp

    def confine(kind: str, confinement: Confinement) -> None:
        with suppress(OSError):  # so that `pkill python` spares it
            Path("/proc/self/comm").write_bytes(b"deskhand")
        version = landlock.version()
        own_sockets = [socket.AF_UNIX] if version >= landlock.SOCKETS_VERSION else []
        if kind == "bubblewrap":
            seccomp.allow_only([socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK, *own_sockets])
            if version >= landlock.OLDEST_VERSION:  # for the sockets and named pipes that a mount leaves open
                landlock.restrict(Confinement(writable=(*confinement.writable, "/dev", "/proc")))
            return
        if version < landlock.OLDEST_VERSION:
            raise OSError("the kernel lacks it, or is older than 6.2")
        if inner := [
            path for path in confinement.hidden + confinement.readable if confinement.is_inside_writable(path)
        ]:
            raise OSError(f"it cannot protect {inner[0]}, which is inside the workspace")
        seccomp.allow_only(own_sockets)
        landlock.restrict(Confinement(confinement.writable, confinement.readable, (*confinement.hidden, "/dev/pts")))

else:

    def confine(kind: str, confinement: Confinement) -> None:
        """sandbox-exec has done it."""


def serve(line: socket.socket) -> None:
    with line, line.makefile("rb") as requests:
        command, folder, env, typed_into = json.loads(requests.readline())
        try:
            tree = ProcessTree(command, Path(folder), env, stdin=PIPE if typed_into else DEVNULL)
        except OSError as error:
            line.sendall(f"{error.errno}".encode())
            return
        pipes = [pipe for pipe in (tree.stdout, tree.stdin) if pipe]
        socket.send_fds(line, [b"+"], [pipe.fileno() for pipe in pipes])
        for pipe in pipes:
            pipe.close()
        reporter = threading.Thread(target=report, args=(tree, line), daemon=True)
        reporter.start()
        with suppress(OSError):
            line.recv(1)
        tree.kill()
        reporter.join()


def report(tree: ProcessTree, line: socket.socket) -> None:
    with suppress(OSError):
        line.sendall(f"{tree.wait()}\n".encode())
        if tree.has_ended():
            line.shutdown(socket.SHUT_RDWR)


def main() -> None:
    control = socket.socket(fileno=0)
    with control.makefile("rb") as orders:
        kind, paths, outside = json.loads(orders.readline())
    try:
        confine(kind, Confinement(*map(tuple, paths)))
    except OSError as error:
        raise SystemExit(str(error)) from None
    with suppress(OSError):
        Path(outside, "trial").touch()
        raise SystemExit("a trial write outside it was not refused")
    control.sendall(b"+")
    while lines := socket.recv_fds(control, 1, 1)[1]:
        threading.Thread(target=serve, args=(socket.socket(fileno=lines[0]),), daemon=True).start()
    os._exit(0)


if __name__ == "__main__":
    main()
