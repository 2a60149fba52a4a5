"""Writing files so that a crash, a full disk or a lock leaves the old content whole."""

import errno
import os
import re
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import TypeVar

import psutil

T = TypeVar("T")

WINDOWS = sys.platform == "win32"
_LOCK_ERRORS = (5, 32, 33)  # Windows: access denied, sharing violation, lock violation
_LOCK_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)
_NETWORK_FILESYSTEMS = ("nfs", "cifs", "smb", "afp", "webdav", "davfs", "9p", "fuse.sshfs", "fuse.rclone", "ceph")
_JUNCTION = 0xA0000003


def bad_windows_name(path: str) -> str | None:
    """The first part of a path that Windows would take for a device or a stream, or would silently rename."""
    pure = PureWindowsPath(path)
    names = (name for name in pure.parts[bool(pure.anchor) :] if name not in (".", ".."))
    return next((n for n in names if _RESERVED.fullmatch(n) or n[-1] in ". " or re.search(r'[<>:"|?*]', n)), None)


def is_link(status: os.stat_result) -> bool:
    """A symlink or a Windows junction. OneDrive's folders are reparse points too, but not links."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def patiently(action: Callable[[], T], path: Path) -> T:
    """Retry briefly while an editor or a virus scanner holds a file, then name the lock."""
    for wait in (*_LOCK_WAITS, None):
        try:
            return action()
        except PermissionError as error:
            if not WINDOWS or getattr(error, "winerror", None) not in (*_LOCK_ERRORS, None):
                raise
            if wait:
                time.sleep(wait)
    raise PermissionError(errno.EACCES, "Locked by another program, or protected. Close it and try again", str(path))


@contextmanager
def staged(path: Path, data: bytes, mode: int = 0o666) -> Iterator[Callable[[], None]]:
    """Write new content beside a file. Calling what this yields puts it in place, with the old file's mode."""
    temporary = path.with_name(f".deskhand-{uuid.uuid4().hex[:12]}.tmp")
    try:
        try:
            _write_new(temporary, data, path, mode)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        yield lambda: patiently(lambda: os.replace(temporary, path), path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    with staged(path, data, mode) as put_in_place:
        put_in_place()


def _write_new(temporary: Path, data: bytes, like: Path, mode: int) -> None:
    old = like.stat() if like.exists() else None
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if old and sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(temporary, old.st_uid, old.st_gid)
        with suppress(OSError):  # FAT and some network drives have no modes
            shutil.copystat(like, temporary)
            os.utime(temporary)


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder. A link is removed, never what it points to."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode) and not is_link(status):
        for child in list(path.iterdir()):
            remove(child)
        patiently(path.rmdir, path)
        return
    if WINDOWS and not is_link(status) and not status.st_mode & stat.S_IWRITE:
        path.chmod(stat.S_IWRITE)
    patiently(path.unlink, path)


def on_network_drive(folder: Path) -> bool:
    folder = folder.resolve()
    if folder.drive.startswith("\\\\"):  # a mapped drive resolves to this form too
        return True
    if WINDOWS:
        return False
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return bool(nearest and nearest.fstype.startswith(_NETWORK_FILESYSTEMS))
