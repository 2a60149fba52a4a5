"""Catches changes to config and git hooks that no sandbox could stop: it cannot guard a file that is not yet there."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count, filterfalse
from pathlib import Path

from deskhand.safety.repositories import hooks, risky_settings
from deskhand.settings.project import config_files
from deskhand.system.disk import write_atomically
from deskhand.system.paths import real

_LARGEST = 1_000_000


class Tripwire:
    def __init__(self, workspace: Path, git_folders: Iterable[Path], is_guarded: Callable[[Path], bool]) -> None:
        self._workspace, self._is_guarded = workspace, is_guarded
        self._before = dict(self._read(git_folders))

    def revert(self, git_folders: Iterable[Path]) -> Iterator[tuple[Path, Path | None]]:
        """Put back what was changed or deleted. Yields each path, and the harmless name that its new version got."""
        now = dict(self._read(git_folders))
        changed = [path for path, (content, _) in now.items() if not self._is_known(path, content)]
        gone = [path for path in self._before if path not in now and self._is_missed(path)]
        for path in filter(self._is_guarded, changed + gone):
            names = (path.with_name(f"{path.name}.proposed{number or ''}") for number in count())
            proposal = path.rename(next(filterfalse(os.path.lexists, names))) if os.path.lexists(path) else None
            if path in self._before and len(self._before[path][0]) < _LARGEST:
                with suppress(OSError):
                    path.parent.mkdir(exist_ok=True)
                    write_atomically(path, *self._before[path])
            yield path, proposal

    def _is_missed(self, path: Path) -> bool:
        """A repository that was moved or deleted has taken its own files along."""
        top = next((folder for folder in path.parents if folder.name == ".git"), self._workspace)
        return top.is_dir() and real(path.parent) == path.parent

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
