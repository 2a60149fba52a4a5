"""Commands that are known to only read. Where there is no sandbox, they alone run unasked."""

import glob
import os
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from deskhand.core.effects import Language
from deskhand.safety.repositories import quiet_repository
from deskhand.safety.scripts import Command
from deskhand.system.paths import on_another_computer, real

_MOST_MATCHES = 1000


def _each(names: str, refused: str = "(?!)") -> dict[str, re.Pattern[str]]:
    return dict.fromkeys(names.split(), re.compile(refused))


# Each with the arguments that would make it write, run something, follow links or read further files.
_GIT = _each("git", r"--(out|ext|textconv|no-index|contents|open|show-sig|help|pathspec-f).*|-\w*[OS].*|.*%G.*")
_PROGRAMS: dict[Language, dict[str, re.Pattern[str]]] = {
    "bash": {
        **_each("cd pwd echo true cat head tail nl tac cut tr stat basename dirname realpath which whoami uname df"),
        **_each("ls du wc", r"--(f|der).*|-\w*[LHD].*"),
        **_each("grep", r"--der.*|-\w*[Rf].*"),
        **_each("sort", r"--[ocfrt].*|-\w*[oT].*"),
        **_each("find", r"-(exec|ok|delete|fprint|fls|files0|follow|L|H).*"),
        **_GIT,
    },
    "powershell": {
        **_each("cd set-location pwd get-location echo write-output get-date test-path resolve-path whoami"),
        **_each("ls dir gci get-childitem get-item cat type gc get-content get-filehash select-string sls", "-fol.*"),
        **_each("select select-object sort-object measure measure-object group-object format-table ft format-list fl"),
        **_each("out-string"),
        **_GIT,
    },
}
_GIT_READS = ("status", "diff", "log", "show", "ls-files", "rev-parse", "shortlog")
_GIT_LISTS = {("branch",), ("branch", "-a"), ("branch", "--show-current"), ("remote",), ("remote", "-v"), ("tag",)}
_SEARCHERS = {"grep", "select-string", "sls"}
# PowerShell takes piped text for paths, which no one would have judged.
_PIPED_TO = re.compile(r"select.*|sls|sort-object|measure.*|group-object|format-.*|f[tl]|out-string")


@dataclass(frozen=True)
class Reading:
    language: Language
    workspace: Path
    may_read: Callable[[Path, bool], bool]  # a path, and whether all beneath it is read too

    def unexplained(self, commands: Sequence[Command], folder: Path) -> list[Command]:
        """The commands that are not known to only read."""
        is_deep = any(command.words[0].lower() in _SEARCHERS for command in commands)
        folders, left = {folder}, []  # a cd may fail, so every folder on the way stays possible
        for command in commands:
            paths = self._paths(command, folders) if self._is_known(command) else None
            if paths is None or not all(self.may_read(path, is_deep) for path in paths | folders):
                left.append(command)
            elif command.words[0].lower() == "git":
                tops = map(quiet_repository, folders)
                left += [] if all(top and self.may_read(top, True) for top in tops) else [command]
            elif command.words[0].lower() in ("cd", "set-location"):
                folders |= paths
        return left

    def _is_known(self, command: Command) -> bool:
        name, *arguments = command.words
        if self.language == "powershell":
            name = name.lower()
            arguments = arguments if name == "git" else [argument.lower() for argument in arguments]
            if command.is_piped_to and not _PIPED_TO.fullmatch(name):
                return False
        if not (refused := _PROGRAMS[self.language].get(name)) or any(map(refused.fullmatch, arguments)):
            return False
        if name in ("cd", "set-location") and (len(arguments) != 1 or arguments[0][:1] in "-+"):
            return False
        if name == "git" and not (tuple(arguments) in _GIT_LISTS or "".join(arguments[:1]) in _GIT_READS):
            return False
        # The agent may have put a program of that name in the workspace's own bin folder.
        return not real(shutil.which(name) or os.sep).is_relative_to(self.workspace)

    def _paths(self, command: Command, folders: set[Path]) -> set[Path] | None:
        """Whatever an argument might name. None if that cannot be told."""
        paths: set[Path] = set()
        for word in command.words[1:]:
            for name in {word, *re.split(r"[,=]|^-\w+:", word)}:
                is_drive = self.language == "powershell" and ":" in re.sub(r"^([A-Za-z]:[\\/]|-\w+:)", "", name)
                if is_drive or re.match(r"~[^/\\]", name) or on_another_computer(name, self.workspace):
                    return None
                for path in (folder / os.path.expanduser(name) for folder in folders):
                    found = list(islice(glob.iglob(str(path), include_hidden=True), _MOST_MATCHES))
                    # A file that is named like an option would become one.
                    if len(found) == _MOST_MATCHES or any(Path(each).name[:1] == "-" for each in found):
                        return None
                    paths |= set(map(real, (str(path), *found)))
        return paths if len(folders) < 8 else None
