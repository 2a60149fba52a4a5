import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import regex
from pathspec import GitIgnoreSpec
from pydantic import Field

from deskhand.core.cancel import Cancel
from deskhand.core.effects import Reads
from deskhand.core.errors import ToolError
from deskhand.core.tool import Arguments, tool
from deskhand.system.disk import is_online_only
from deskhand.system.encoding import NotText
from deskhand.system.walk import walk
from deskhand.tools import lines
from deskhand.tools.workspace import Workspace

MAX_RESULTS = 200
MAX_SECONDS = 30
_LINE_SECONDS = 2  # a pattern that backtracks without end is stopped
_SHOWN = 240
_NAMED = 10  # skipped files


class SearchArgs(Arguments):
    pattern: str = Field("", description="A regular expression; all lower case ignores case. Omit it to list files.")
    glob: str = Field("", description="File names, such as *.py or src/**/test_*.")
    path: str = "."
    ignored: bool = Field(False, description="Include what .gitignore hides.")


@tool(effects=lambda args: [Reads(args.path)])
def search(args: SearchArgs, workspace: Workspace, cancel: Cancel) -> str:
    """Find files by name, or lines by content."""
    found: list[str] = []
    skipped: list[str] = []
    try:
        for result in _results(args, workspace, skipped, cancel):
            if len(found) == MAX_RESULTS:
                return "\n".join([*found, f"[Stopped at {MAX_RESULTS} results. Narrow the search.]"])
            found.append(result)
    except TimeoutError:
        return "\n".join([*found, "[Stopped, as it took too long. Narrow the search, or simplify the pattern.]"])
    if skipped and not found:
        more = f" and {len(skipped) - _NAMED:,} more" if len(skipped) > _NAMED else ""
        return f"Nothing matches in what was searched. Skipped: {', '.join(skipped[:_NAMED])}{more}."
    return "\n".join(found) or "Nothing matches."


def _results(args: SearchArgs, workspace: Workspace, skipped: list[str], cancel: Cancel) -> Iterator[str]:
    try:
        has_capitals = regex.search(r"(?<!\\)\p{Lu}", args.pattern)
        pattern = regex.compile(args.pattern, 0 if has_capitals else regex.IGNORECASE)
        names = GitIgnoreSpec.from_lines(_alternatives(args.glob.lower().removeprefix("./") or "*"))
    except (regex.error, ValueError) as error:
        raise ToolError(
            f"The pattern or glob is not valid: {error}. Put \\ before a character meant as itself."
        ) from None
    top = workspace.resolve(args.path)
    deadline = time.monotonic() + MAX_SECONDS
    online: list[Path] = []

    def is_off_limits(path: Path) -> bool:
        return not workspace.may_read(path) and workspace.may_read(top)  # else the user has just allowed this search

    paths = walk(top, ignoring=not args.ignored, skip=is_off_limits) if top.is_dir() else []
    for path in paths or [workspace.regular_file(args.path)]:
        cancel.check()
        if time.monotonic() > deadline:
            raise TimeoutError
        if names.match_file((path.relative_to(top).as_posix() if path != top else path.name).lower()):
            label = workspace.label(path)
            if not args.pattern:
                yield label
            elif path != top and _is_online(path):
                online.append(path)
            else:
                try:
                    yield from _matches(path, label, pattern, deadline, cancel)
                except (NotText, PermissionError) as error:
                    skipped.append(f"{label} ({'binary' if isinstance(error, NotText) else 'unreadable'})")
    if online:
        yield f"[{len(online):,} online-only files were not searched, as that would download them.]"


def _is_online(path: Path) -> bool:
    with suppress(OSError):
        return is_online_only(path.lstat())
    return False


def _alternatives(glob: str) -> list[str]:
    """Expand *.{ts,tsx}."""
    if not (braces := regex.search(r"\{([^{}]*,[^{}]*)\}", glob)):
        return [glob]
    return [each for option in braces[1].split(",") for each in _alternatives(glob.replace(braces[0], option))]


def _matches(path: Path, label: str, pattern: "regex.Pattern[str]", deadline: float, cancel: Cancel) -> Iterator[str]:
    with suppress(FileNotFoundError):
        for number, line in enumerate(lines.forwards(path, lines.encoding_of(path), cancel), 1):
            if not number % 10_000 and time.monotonic() > deadline:
                raise TimeoutError
            if match := pattern.search(line, timeout=_LINE_SECONDS):
                start = max(match.start() - _SHOWN // 3, 0) if len(line) > _SHOWN else 0
                yield f"{label}:{number}:{line[start : start + _SHOWN]}"
