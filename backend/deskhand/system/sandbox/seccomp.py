"""A system call filter that allows only some kinds of socket. A read-only mount does not stop a connection."""

import ctypes
import errno
import platform
import socket
import struct
import sys
from collections.abc import Sequence

assert sys.platform == "linux"

from deskhand.system.sandbox.landlock import checked, libc  # noqa: E402

# The audit number, socket and socketpair.
_MACHINES = {"x86_64": (0xC000003E, 41, 53), "aarch64": (0xC00000B7, 198, 199)}
_IO_URING_SETUP = 425  # a ring can make sockets without the call
_X32 = 0x40000000
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL, _MACHINE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_SET_SECCOMP, _SET_NO_NEW_PRIVILEGES, _FILTER = 22, 38, 2
_CAPABILITIES_3 = 0x20080522


def _step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


def _for_call(number: int, load: Sequence[bytes], allowed: Sequence[int]) -> list[bytes]:
    """Allow this call only if what `load` fetches is one of some values."""
    tests = [step for value in allowed for step in (_step(_IF_EQUAL, value, 0, 1), _step(_RETURN, _ALLOW))]
    body = [*load, *tests, _step(_RETURN, _REFUSE)]
    return [_step(_IF_EQUAL, number, 0, len(body)), *body]


def allow_only(families: Sequence[int]) -> None:
    """Also gives up root's privileges, and gaining any, as through sudo. Landlock needs that first."""
    if platform.machine() not in _MACHINES:
        raise OSError(f"there is no socket filter for {platform.machine()}")
    machine, make_socket, make_pair = _MACHINES[platform.machine()]
    refuse = _step(_RETURN, _REFUSE)
    # One end of a datagram pair could still send to any named socket.
    pair_type = [_step(_LOAD, _SECOND_ARGUMENT), _step(_AND, 0xF)]
    steps = [
        *(_step(_LOAD, _MACHINE), _step(_IF_EQUAL, machine, 1, 0), refuse),
        *(_step(_LOAD, _CALL), _step(_IF_AT_LEAST, _X32, 0, 1), refuse),
        *_for_call(_IO_URING_SETUP, [], []),
        *_for_call(make_socket, [_step(_LOAD, _FIRST_ARGUMENT)], families),
        *_for_call(make_pair, pair_type, [socket.SOCK_STREAM, socket.SOCK_SEQPACKET]),
        _step(_RETURN, _ALLOW),
    ]
    program = ctypes.create_string_buffer(b"".join(steps))
    checked(libc.prctl(_SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    checked(libc.capset(struct.pack("Ii", _CAPABILITIES_3, 0), bytes(24)))
    checked(libc.prctl(_SET_SECCOMP, ctypes.c_ulong(_FILTER), struct.pack("HP", len(steps), ctypes.addressof(program))))
