"""Landlock, which a Linux process applies to itself. The numbers are those of linux/landlock.h."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deskhand.system.sandbox.confinement import Confinement

assert sys.platform == "linux"

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _TRUNCATE, _RESOLVE_UNIX = 1 << 1, 1 << 2, 1 << 14, 1 << 16
_DEVICES = 1 << 6 | 1 << 11
_CHANGE_FOLDER = 0b11_1111_1111_0000  # remove, make each kind of thing, and move between folders
_SCOPES = 0b11  # abstract sockets and signals

OLDEST_VERSION = 3  # before it, any file could be truncated
SCOPES_VERSION = 6
SOCKETS_VERSION = 9

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    return max(int(libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)), 0)


def restrict(confinement: Confinement) -> None:
    """Landlock can only grant, so a path is hidden by granting all of its neighbours."""
    writes = _WRITE_FILE | _TRUNCATE | _CHANGE_FOLDER
    # Granted nowhere, this leaves only the sockets that were made inside.
    sockets = _RESOLVE_UNIX if version() >= SOCKETS_VERSION else 0
    attributes = struct.pack("QQQ", writes | _READ_FILE | sockets, 0, _SCOPES if version() >= SCOPES_VERSION else 0)
    ruleset = checked(libc.syscall(_CREATE_RULESET, attributes, ctypes.c_size_t(len(attributes)), 0))
    hidden = {Path(path) for path in confinement.hidden if os.path.exists(path)}
    for path in (*map(str, _all_but(hidden, Path("/"))), *confinement.readable):
        _grant(ruleset, path, _READ_FILE)
    for path in (*confinement.writable, os.devnull):
        _grant(ruleset, path, (writes | _READ_FILE) & ~_DEVICES)
    checked(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _all_but(hidden: set[Path], top: Path) -> Iterator[Path]:
    if inner := {path for path in hidden if path.is_relative_to(top)}:
        with suppress(OSError):
            for child in [] if top in inner else top.iterdir():
                yield from _all_but(inner, child)
    elif not top.is_symlink():
        yield top


def _grant(ruleset: int, path: str, access: int) -> None:
    with suppress(OSError):  # what cannot be granted stays closed
        handle = os.open(path, os.O_PATH)
        try:
            access &= ~0 if os.path.isdir(path) else _WRITE_FILE | _READ_FILE | _TRUNCATE
            checked(libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", access, handle), 0))
        finally:
            os.close(handle)
