"""One pass over a tree that opens no file: what is there, and when each thing last changed."""

import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from deskhand.core.errors import DeskhandError
from deskhand.system import disk
from deskhand.system.stamps import Listing, Stamp, list_folder, stamp_of
from deskhand.undo.state import DEPENDENCIES, HISTORY, UNREADABLE

MAX_ENTRIES = 100_000
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})  # never worth a mention
_SEALED = dict.fromkeys((".git", ".hg", ".svn"), HISTORY) | dict.fromkeys(
    ("node_modules", "bower_components", ".tox", ".nox", ".gradle", ".next", ".terraform"), DEPENDENCIES
)
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")  # of a virtual environment, or a build tool's cache

UNKNOWN: Stamp = (0, 0, 0, 0)


class TooMany(DeskhandError):
    def __init__(self) -> None:
        super().__init__(f"it holds over {MAX_ENTRIES:,} files")


@dataclass(frozen=True)
class Scope:
    roots: Sequence[str]
    deep: bool = True
    exact: bool = False  # the roots are known to be spelt as on disk

    @property
    def restoring(self) -> bool:
        """Only an undo lists each of its paths."""
        return not self.deep


@dataclass
class Survey:
    listings: dict[str, Listing] = field(default_factory=dict)  # by folder; the roots are listed under ""
    sealed: dict[str, str] = field(default_factory=dict)  # why a folder was not looked into; "" hides it


def survey(scope: Scope, known: Mapping[str, Listing], skipped: Collection[str]) -> Survey:
    """`known` is the last survey's listings. `skipped` holds whole paths to hide, and names of folders to seal."""
    found = Survey({"": _roots(scope)})
    pending, count = [""], 0
    while pending:
        parent = pending.pop()
        for name in found.listings[parent].folders:
            folder = os.path.join(parent, name)
            if disk.WINDOWS and disk.is_junction(folder):
                continue
            listing = _enter(folder, name if parent else os.path.basename(name), scope, known, skipped)
            if isinstance(listing, str):
                found.sealed[folder] = listing
            elif scope.deep:
                found.listings[folder] = listing
                pending.append(folder)
                if (count := count + len(listing)) > MAX_ENTRIES:
                    raise TooMany
    return found


def _enter(
    folder: str, name: str, scope: Scope, known: Mapping[str, Listing], skipped: Collection[str]
) -> Listing | str:
    """A folder's listing, or why it is sealed."""
    is_workspace = scope.exact and folder in scope.roots
    if not is_workspace and (name in CACHES or folder in skipped):
        return ""
    if not is_workspace and (name in _SEALED or name in skipped):
        return _SEALED.get(name, DEPENDENCIES)
    try:
        listing = list_folder(folder, known.get(folder))
    except (FileNotFoundError, NotADirectoryError):
        return Listing()
    except OSError:
        return known.get(folder, UNREADABLE if scope.deep else Listing())  # out of sight is not deleted
    is_new = folder not in known and not is_workspace
    return DEPENDENCIES if is_new and not listing.keys().isdisjoint(_MARKERS) else listing


def _roots(scope: Scope) -> Listing:
    """Each root as the disk spells it: where case is ignored, a.txt must not pass for the A.txt that it became."""

    @cache
    def spellings(folder: str) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        if os.path.realpath(folder) == folder:  # what lies beyond a link is not at this path
            for name in os.listdir(folder):
                names.setdefault(disk.folded(name), []).append(os.path.join(folder, name))
        return names

    listing = Listing()
    roots = set(scope.roots)
    for root in sorted(roots):
        folder, name = os.path.split(root)
        if name and folder in roots and folder not in listing:
            continue
        try:
            with suppress(FileNotFoundError, NotADirectoryError):
                for path in [root] if scope.exact else spellings(folder).get(disk.folded(name), []):
                    listing[path] = stamp_of(os.lstat(path))
        except OSError:
            listing[root] = UNKNOWN
    return listing
