"""A git repository's own config and hooks can make git run any program."""

import os
import re
from contextlib import suppress
from pathlib import Path

_SAFE_KEYS = {
    **dict.fromkeys(("user", "branch", "pull", "push", "fetch", "color", "commit", "tag", "rerere"), ".*"),
    "core": "repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase|precomposeunicode|autocrlf"
    "|eol|safecrlf|longpaths|quotepath|sparsecheckout.*|untrackedcache",
    "extensions": "objectformat|refstorage",
    "gc": "auto",
    "init": "defaultbranch",
    "lfs": "repositoryformatversion|access",
    "remote": "url|pushurl|fetch|push|tagopt|gh-resolved",
    "submodule": "url|active",
}


def risky_settings(config: bytes) -> set[str]:
    """The lines of a config file that are not known to be harmless."""
    risky, section = set(), ""
    for line in map(str.strip, config.decode(errors="replace").split("\n")):
        if heading := re.fullmatch(r'\[(\w+)(?: "[^"\\]*")?\]', line):
            section = heading[1].lower()
        elif line and line[0] not in "#;":
            key = re.fullmatch(r"([\w-]+)\s*(?:=.*[^\\])?", line)
            if (
                not (key and section in _SAFE_KEYS and re.fullmatch(_SAFE_KEYS[section], key[1].lower()))
                or "::" in line
            ):
                risky.add(f"{section} {line}")
    return risky


def hooks(git_folder: Path) -> list[Path]:
    with suppress(OSError):
        return [hook for hook in (git_folder / "hooks").iterdir() if not hook.suffix]  # git runs no other
    return []


def quiet_repository(folder: Path) -> Path | None:
    """The top of the repository that git would use here, if reading it can run nothing of the repository's own."""
    for top in (folder, *folder.parents):
        if (top / "HEAD").exists():  # git may take this folder for a bare repository
            return None
        if os.path.lexists(git := top / ".git"):
            unusual = (git / "commondir", git / "hooks" / "post-index-change", top / ".gitmodules")
            with suppress(OSError):
                if not any(map(os.path.lexists, unusual)) and not risky_settings((git / "config").read_bytes()):
                    return top
            return None
    return None
