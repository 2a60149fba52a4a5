"""What is in a folder, and when each thing last changed. A checkpoint's time is nearly all spent here."""

import os
import stat
import sys
import time
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from deskhand.system.disk import WINDOWS, filesystem

Stamp = tuple[int, ...]
# Windows' attributes show when an online-only file has been downloaded.
stamp_of = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", *["st_file_attributes"] * WINDOWS)


class Listing(dict[str, Stamp | None]):
    """A folder's names. None stands for a stamp that cannot be relied on."""

    mark: object = None  # while the folder has this mark, it has these names

    @cached_property
    def folders(self) -> list[str]:
        return [name for name, stamp in self.items() if stamp and stat.S_ISDIR(stamp[0])]


def is_recent(stamp: Stamp, now: int) -> bool:
    """Whether a further change might come within the same tick of the disk's clock, and so leave the same stamp."""
    tick = 2_100_000_000 if stamp[2] % 10**9 == 0 else 50_000_000  # FAT counts in two seconds
    return any(abs(now - at) < tick or 0 < at - now < 60e9 for at in stamp[2:4])


def _scan(folder: str | int) -> Listing:
    listing = Listing()
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                listing[entry.name] = stamp_of(entry.stat(follow_symlinks=False))
            except FileNotFoundError:
                continue
    return listing


if sys.platform == "win32":

    def list_folder(folder: str, earlier: Listing | None) -> Listing:
        """`earlier` itself, if nothing has changed."""
        listing = _scan(folder)
        return earlier if earlier is not None and earlier == listing else listing

else:
    # These are sure to restamp a folder whenever a name comes or goes.
    _EXACT = ("ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs")
    _is_exact: dict[int, bool] = {}

    def list_folder(folder: str, earlier: Listing | None) -> Listing:
        """`earlier` itself, if nothing has changed."""
        handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)  # spares each stat the walk down
        try:
            status = os.fstat(handle)
            mark = (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
            if earlier is not None and earlier.mark == mark and _is_unchanged(earlier, handle):
                return earlier
            if status.st_dev not in _is_exact:
                _is_exact[status.st_dev] = filesystem(Path(folder)) in _EXACT
            is_lasting = _is_exact[status.st_dev] and not is_recent(stamp_of(status), time.time_ns())
            listing = _scan(handle)
        finally:
            os.close(handle)
        listing.mark = mark if is_lasting else None
        return listing

    def _is_unchanged(listing: Listing, handle: int) -> bool:
        try:
            return [stamp_of(os.lstat(name, dir_fd=handle)) for name in listing] == list(listing.values())
        except FileNotFoundError:
            return False
