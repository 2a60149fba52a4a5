"""One spelling for each place on disk."""

import os
import re
import sys
from pathlib import Path, PureWindowsPath

from deskhand.system.disk import WINDOWS, folded

_DATA_VOLUME = "/System/Volumes/Data/"  # macOS shows what is here at the root too, and not through a link
_RESERVED = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)


def real(path: str | Path) -> Path:
    """With links, `..` and, on Windows, short names and prefixes resolved. It need not exist."""
    name = os.path.realpath(plain_windows_form(str(path)) if WINDOWS else path)
    if sys.platform == "darwin" and folded(name).startswith(folded(_DATA_VOLUME)):
        name = name[len(_DATA_VOLUME) - 1 :]
    return Path(plain_windows_form(name) if WINDOWS else name)


def plain_windows_form(name: str) -> str:
    r"""\\?\C:\a is C:\a, and \\?\UNC\server\a is \\server\a."""
    name = re.sub(r"^(?:\\\\[?.]|\\\?\?)\\(?=[A-Za-z]:\\)", "", name.replace("/", "\\"))
    return re.sub(r"^(?:\\\\[?.]|\\\?\?)\\UNC\\", r"\\\\", name, flags=re.IGNORECASE)


def bad_windows_name(path: str) -> str | None:
    """The first part of a path that Windows would take for a device or a stream, or would silently rename."""
    if (path := plain_windows_form(path)).startswith(("\\\\.\\", "\\\\?\\")):
        return path
    pure = PureWindowsPath(path)
    names = (name for name in pure.parts[bool(pure.anchor) :] if name not in (".", ".."))
    return next((n for n in names if _RESERVED.fullmatch(n) or n[-1] in ". " or re.search(r'[<>:"|?*]', n)), None)


def on_another_computer(name: str, workspace: Path) -> bool:
    """Even to look at such a path makes Windows connect, and sign in as the user."""
    name = plain_windows_form(name)
    return WINDOWS and name.startswith("\\\\") and folded(PureWindowsPath(name).drive) != folded(workspace.drive)


def might_be_within(path: str | Path, folder: str | Path) -> bool:
    """Whether it is, or would be on a disk that ignores case. For what is forbidden, never for what is allowed."""
    return folded(f"{path}{os.sep}").startswith(folded(str(folder).rstrip(os.sep) + os.sep))
