"""Walks a folder as git would see it."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from deskhand.system.disk import is_link
from deskhand.system.encoding import NotText, TextFile

ALWAYS_SKIPPED = frozenset({".git", ".hg", ".svn"})
_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")  # later ones win

Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


def repository_root(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def folders_from_root(folder: Path) -> list[Path]:
    """From the top of the repository that holds a folder, down to the folder itself."""
    top = repository_root(folder) or folder
    return [parent for parent in (*reversed(folder.parents), folder) if parent.is_relative_to(top)]


def walk(top: Path, *, ignoring: bool = True, skip: Callable[[Path], bool] = lambda path: False) -> Iterator[Path]:
    """The regular files under a folder, in order. Links, pipes and devices are passed over."""
    inherited = tuple(rule for folder in folders_from_root(top)[:-1] for rule in rules_in(folder)) if ignoring else ()
    pending: list[tuple[Path, Rules]] = [(top, inherited)]
    while pending:
        folder, rules = pending.pop()
        rules += rules_in(folder) if ignoring else ()
        inner = []
        for path, status in _entries(folder):
            is_folder = stat.S_ISDIR(status.st_mode) and not is_link(status)
            if path.name in ALWAYS_SKIPPED or skip(path) or is_ignored(path, rules, is_folder=is_folder):
                continue
            if is_folder:
                inner.append((path, rules))
            elif stat.S_ISREG(status.st_mode):
                yield path
        pending += reversed(inner)


def rules_in(folder: Path) -> Rules:
    rules = []
    for path in (folder / name for name in _IGNORE_FILES):
        with suppress(OSError, NotText):
            if path.is_file():
                lines = TextFile.decode(path.read_bytes()).text.splitlines()
                rules.append((folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))))
    return tuple(rules)


def is_ignored(path: Path, rules: Rules, *, is_folder: bool) -> bool:
    for base, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(base).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line, so one must not void the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _entries(folder: Path) -> list[tuple[Path, os.stat_result]]:
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            with suppress(OSError):
                found.append((Path(entry.path), entry.stat(follow_symlinks=False)))
    return found
