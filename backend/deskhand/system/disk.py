"""Writing files so that a crash, a full disk or a lock leaves the old content whole."""

import errno
import os
import shutil
import stat
import sys
import time
import unicodedata
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil

from deskhand.system.lazy import load

T = TypeVar("T")

WINDOWS = sys.platform == "win32"
_LOCK_ERRORS = (5, 32, 33)  # Windows: access denied, sharing violation, lock violation
_LOCK_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
_NETWORK_FILESYSTEMS = ("nfs", "cifs", "smb", "afp", "webdav", "davfs", "9p", "fuse.sshfs", "fuse.rclone", "ceph")
_JUNCTION = 0xA0000003
_NOT_HERE = 0x1000 | 0x40000 | 0x400000  # Windows: offline, recall on open, recall on data access
_DATALESS = 0x40000000  # macOS
_FILE_LINK, _FOLDER_LINK, _JUNCTION_LINK = range(3)


def folded(name: str) -> str:
    """The same for all spellings that a disk might take for one name."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def is_link(status: os.stat_result) -> bool:
    """A symlink or a Windows junction. OneDrive's folders are reparse points too, but not links."""
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def is_junction(path: str) -> bool:
    with suppress(OSError):
        return getattr(os.lstat(path), "st_reparse_tag", 0) == _JUNCTION
    return False


def link_form(status: os.stat_result) -> int:
    """What `make_link` needs to know besides the target."""
    if getattr(status, "st_reparse_tag", 0) == _JUNCTION:
        return _JUNCTION_LINK
    return _FOLDER_LINK if getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_DIRECTORY else _FILE_LINK


def make_link(path: Path, target: str, form: int) -> None:
    if form == _JUNCTION_LINK:
        load("_winapi:CreateJunction")(target.removeprefix("\\\\?\\"), str(path))
    else:
        os.symlink(target, path, target_is_directory=form == _FOLDER_LINK)


def is_online_only(status: os.stat_result) -> bool:
    """Whether reading this file would download it, from OneDrive or iCloud."""
    elsewhere = getattr(status, "st_file_attributes", 0) & _NOT_HERE or getattr(status, "st_flags", 0) & _DATALESS
    return bool(elsewhere) and stat.S_ISREG(status.st_mode)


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


def read_patiently(path: Path) -> bytes:
    """Windows also refuses a reader for the instant in which `write_atomically` replaces the file."""
    return patiently(path.read_bytes, path)


@contextmanager
def staged(path: Path, data: bytes | Iterable[bytes], mode: int = 0o666) -> Iterator[Callable[[], None]]:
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


def _write_new(temporary: Path, data: bytes | Iterable[bytes], like: Path, mode: int) -> None:
    old = like.stat() if like.exists() else None
    with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if old else mode)) as file:
        file.writelines([data] if isinstance(data, bytes) else data)
        file.flush()
        os.fsync(file.fileno())
    if old and sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(temporary, old.st_uid, old.st_gid)
        with suppress(OSError):  # FAT and some network drives have no modes
            shutil.copystat(like, temporary)
            os.utime(temporary)


def read_left(path: Path) -> bytes:
    """Read what a sandboxed process left for us. A link would lend it our access, and a pipe would hang us."""
    careful = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | careful)) as file:
        return file.read() or b""


def remove(path: Path) -> None:
    """Delete a file, a link or a whole folder. A link is removed, never what it points to."""
    status = path.lstat()
    if stat.S_ISDIR(status.st_mode) and not is_link(status):
        for child in list(path.iterdir()):
            remove(child)
        _make_removable(path)
        patiently(path.rmdir, path)
    else:
        remove_entry(path)


def remove_entry(path: Path) -> None:
    """Delete a file or a link."""
    _make_removable(path)
    patiently(path.unlink, path)


def _make_removable(path: Path) -> None:
    if WINDOWS and not is_link(status := path.lstat()) and not status.st_mode & stat.S_IWRITE:
        path.chmod(stat.S_IWRITE)


def filesystem(folder: Path) -> str:
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest.fstype if nearest else ""


def on_network_drive(folder: Path) -> bool:
    folder = folder.resolve()
    if WINDOWS:
        return folder.drive.startswith("\\\\")  # a mapped drive resolves to this form too
    return filesystem(folder).startswith(_NETWORK_FILESYSTEMS)
