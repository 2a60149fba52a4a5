"""Checks that this installation can do its job."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deskhand.core.cancel import Cancel
from deskhand.core.errors import DeskhandError, explain
from deskhand.providers.discovery import served_models
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.workbench import Workbench
from deskhand.settings.project import load_project, project_file
from deskhand.system.lazy import load

LOW_DISK_BYTES = 500_000_000


@dataclass(frozen=True)
class Finding:
    name: str
    level: Literal["ok", "warning", "error"]
    detail: str


class _Warning(DeskhandError):
    """It works, but not as well as it could."""


def examine(folder: Path) -> Iterator[Finding]:
    try:
        runtime = Runtime()
    except (DeskhandError, OSError) as error:
        yield Finding("set-up", "error", explain(error))
        return
    with runtime:
        for name, check in CHECKS.items():
            try:
                yield Finding(name, "ok", check(runtime, folder))
            except (DeskhandError, OSError) as error:
                yield Finding(name, "warning" if isinstance(error, _Warning) else "error", explain(error))


def _config(runtime: Runtime, folder: Path) -> str:
    load_project(folder)
    own = str(runtime.home.config) + ("" if runtime.home.config.exists() else " (none yet; defaults apply)")
    return f"{own}, {project}" if (project := project_file(folder)) else own


def _data(runtime: Runtime, folder: Path) -> str:
    with runtime.database.read() as connection:
        if (verdict := connection.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
            raise DeskhandError(f"{runtime.home.database} is damaged: {verdict}")
    free = shutil.disk_usage(runtime.home.root).free
    if free < LOW_DISK_BYTES:
        raise _Warning(f"Only {free // 10**6} MB are free for {runtime.home.root}.")
    return f"{runtime.home.root} ({free / 10**9:,.0f} GB free)"


def _keyring(runtime: Runtime, folder: Path) -> str:
    backend = load("keyring").get_keyring()
    if backend.priority <= 0:
        raise _Warning(f"There is no system keyring, so keys go in {runtime.home.secrets}, which only you can read.")
    return str(backend.name)


def _model(runtime: Runtime, folder: Path) -> str:
    providers = runtime.providers
    name = providers.choose(None)
    vendor = providers.vendor(name.partition("/")[0])
    if vendor.protocol == "bedrock":
        providers.open(providers.info(name)).close()
        raise _Warning(f"{name}. Bedrock's credentials are only checked by a real request.")
    served_models(providers.endpoint(vendor))
    context = providers.info(name).context
    if context < 8192:
        raise _Warning(f"{name} has a context of only {context:,} tokens. Give it 16,000 or more.")
    return f"{name} ({context:,} tokens); {vendor.name} answers"


def _commands(runtime: Runtime, folder: Path) -> str:
    bench = Workbench(runtime, folder)
    try:
        shell = bench.shell.run("echo ready", 30, lambda text: None, Cancel())
        python = bench.python.run("import sys; print(sys.version.split()[0])", 30, lambda text: None, Cancel())
    finally:
        bench.close()
    if shell.text != "ready" or python.is_error:
        raise DeskhandError(f"A trial run failed: {python.text if python.is_error else shell.text}")
    return f"{bench.shell.program.description}; Python {python.text}"


CHECKS: dict[str, Callable[[Runtime, Path], str]] = {
    "config": _config,
    "data": _data,
    "keyring": _keyring,
    "model": _model,
    "commands": _commands,
}
