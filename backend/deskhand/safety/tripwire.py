"""Catches changes to config and git hooks that no sandbox could stop: it cannot guard a file that is not yet there."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from deskhand.safety.repositories import hooks, risky_settings
from deskhand.settings.project import config_files
from deskhand.system.disk import write_atomically

_LARGEST = 1_000_000


class Tripwire:
    def __init__(self, workspace: Path, git_folders: Iterable[Path], is_guarded: Callable[[Path], bool]) -> None:
        self._workspace, self._is_guarded = workspace, is_guarded
        self._before = dict(self._read(git_folders))

    def set_aside_changes(self, git_folders: Iterable[Path]) -> list[Path]:
        """Give each new version a name under which it does nothing, and put the old one back. Return those names."""
        proposals = []
        for path, (content, _) in self._read(git_folders):
            if self._is_known(path, content) or not self._is_guarded(path):
                continue
            names = (path.with_name(f"{path.name}.proposed{number or ''}") for number in count())
            proposals.append(path.rename(next(name for name in names if not os.path.lexists(name))))
            if path in self._before:
                write_atomically(path, *self._before[path])
        return proposals

    def _is_known(self, path: Path, content: bytes) -> bool:
        """A repository may have been moved or copied, so its files are known by their content."""
        if path in config_files(self._workspace):
            return path in self._before and self._before[path][0] == content
        known = [old for earlier, (old, _) in self._before.items() if earlier.name == path.name]
        if path.name == "config":
            return risky_settings(content) <= set().union(*map(risky_settings, known))
        return content in known

    def _read(self, git_folders: Iterable[Path]) -> Iterator[tuple[Path, tuple[bytes, int]]]:
        paths = config_files(self._workspace)
        for git in {self._workspace / ".git", *git_folders}:
            paths += [git, git / "config", git / "commondir", *hooks(git)]  # as a file, .git points to another folder
        for path in paths:
            with suppress(OSError):
                if path.is_file():
                    with path.open("rb") as file:
                        content = file.read(_LARGEST)
                    yield path, (content, path.stat().st_mode & 0o777)
