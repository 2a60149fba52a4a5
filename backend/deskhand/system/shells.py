"""Bash and PowerShell. Each command gets a process of its own, and hands its folder and variables to the next.

So a timeout can kill everything that a command started, and `exit` or `set -e` cannot end the session.
"""

import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal, Protocol

from deskhand.core.errors import InputError
from deskhand.system.disk import read_left

# Variables that bash keeps for itself, and ours.
_BASH_OWN = re.compile(
    rb"BASH.*|EPOCH.*|S?RANDOM|SECONDS|LINENO|PIPESTATUS|FUNCNAME|DIRSTACK|HISTCMD|SHELLOPTS|PWD|_"
    rb"|__deskhand.*|DESKHAND_SECRET_.*"
)
_BASH_USUAL = {b"braceexpand", b"hashall", b"interactive-comments"}
# One variable in the output of `declare -p`. Before bash 5.2, a quoted value may span lines.
_DECLARATION = re.compile(
    rb"""^(?:declare -\S+ )?(\w+)(?:\$'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|[^\n])*+\n""",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class State:
    folder: Path
    saved: bytes = b""  # variables, functions and options, in the shell's own form


class ShellProgram(Protocol):
    @property
    def language(self) -> Literal["bash", "powershell"]: ...

    @property
    def description(self) -> str:
        """What the model is told that it has."""

    def prepare(self, command: str, state: State, stem: Path) -> tuple[list[str], dict[str, str]]:
        """Write files whose names start with `stem`. Return the command line and its further variables."""

    def state_after(self, stem: Path) -> State | None:
        """None if the command was killed before it could hand its state on."""


def find_shell(chosen: str | None = None) -> ShellProgram:
    usual = ["pwsh", "powershell"] if sys.platform == "win32" else ["bash"]
    path = next(filter(None, map(shutil.which, [chosen] if chosen else usual)), None)
    if not path:
        raise InputError(f"{chosen or usual[-1]} was not found. Install it, or set `shell` in config to its path.")
    if Path(path).stem.lower().startswith(("pwsh", "powershell")):
        return PowerShell(path)
    if not Path(path).stem.startswith("bash"):
        raise InputError(f"{chosen} is not supported. Choose bash, pwsh or powershell.")
    return Bash(path)


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Bash:
    path: str
    language: Literal["bash"] = "bash"
    description: str = "bash"

    def prepare(self, command: str, state: State, stem: Path) -> tuple[list[str], dict[str, str]]:
        stem.with_suffix(".state").write_bytes(state.saved)
        stem.with_suffix(".command").write_bytes(command.encode())
        script = _script("run_command.bash")
        return [self.path, "--noprofile", "--norc", "-c", script, "bash", stem.as_posix()], {}

    def state_after(self, stem: Path) -> State | None:
        with suppress(OSError, ValueError):
            folder, options, settings, functions, dumped, end = read_left(stem.with_suffix(".after")).split(b"\0")
            before, after = _declarations(read_left(stem.with_suffix(".before"))), _declarations(dumped)
            # Only what differs from a fresh shell, so that each command still gets our own current variables.
            lines = [b"unset %b\n" % name for name in before.keys() - after.keys()]
            lines += [line for name, line in after.items() if before.get(name) != line]
            if end == b"end":
                # Settings go first: a function may need extglob to be read.
                saved = b"".join([settings, _set_options(options), *lines, functions])
                return State(Path(folder.decode(errors="surrogateescape")), saved)
        return None


def _set_options(shellopts: bytes) -> bytes:
    """The line that has the runner put `set -o` options back, just before the next command."""
    on = set(shellopts.split(b":")) - {b"", b"onecmd", b"noexec"}  # with these, no command would run
    flags = [b"-o " + name for name in sorted(on - _BASH_USUAL)] + [b"+o " + name for name in sorted(_BASH_USUAL - on)]
    return b"__deskhand_options='builtin set %b; '\n" % b" ".join(flags) if flags else b""


def _declarations(dumped: bytes) -> dict[bytes, bytes]:
    return {found[1]: found[0] for found in _DECLARATION.finditer(dumped) if not _BASH_OWN.fullmatch(found[1])}


@dataclass(frozen=True)
class PowerShell:
    path: str
    language: Literal["powershell"] = "powershell"

    @property
    def description(self) -> str:
        if Path(self.path).stem.lower() == "powershell":
            return "Windows PowerShell 5.1 (not bash or cmd; it has no && or ||)"
        return "PowerShell 7 (not bash or cmd)"

    def prepare(self, command: str, state: State, stem: Path) -> tuple[list[str], dict[str, str]]:
        stem.with_suffix(".state").write_bytes(state.saved)
        stem.with_suffix(".command").write_bytes(without_nul(command).encode())
        stem.with_suffix(".runner").write_bytes(_script("run_command.ps1").encode())
        # Not -File, which an execution policy can forbid; and the path stays out of the command line's quoting.
        start = "Invoke-Expression ([IO.File]::ReadAllText($env:DESKHAND_STEM + '.runner'))"
        return [self.path, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", start], {"DESKHAND_STEM": str(stem)}

    def state_after(self, stem: Path) -> State | None:
        with suppress(OSError):
            folder = read_left(stem.with_suffix(".folder")).decode("utf-8-sig", "replace")  # written last
            return State(Path(folder), read_left(stem.with_suffix(".after")))
        return None


def without_nul(command: str) -> str:
    """Outside quotes, send `>nul` and `>/dev/null` to $null. PowerShell would make a file, or fail."""
    pattern = r"""'[^']*'|"(?:`.|[^"`])*"|(>\s*)(?:nul|/dev/null)(?![\w./\\-])"""
    return re.sub(pattern, lambda found: f"{found[1]}$null" if found[1] else found[0], command, flags=re.IGNORECASE)
