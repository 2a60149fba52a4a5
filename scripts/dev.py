"""Development tasks. Needs only Python 3.11+: each task first brings .venv up to date.

python scripts/dev.py run|test|lint|format|setup|pin|models|bench|freeze [ARGS]
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *args: str | Path) -> int:
    return subprocess.call([BIN / program, *args], cwd=ROOT)


def require(program: str, *args: str | Path) -> None:
    if status := call(program, *args):
        raise SystemExit(f"{program} {' '.join(map(str, args))} failed with status {status}.")


def install_uv() -> None:
    if not any(BIN.glob("uv*")):
        print("Setting up .venv", file=sys.stderr)
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except (subprocess.CalledProcessError, SystemExit):
            raise SystemExit("Python cannot make a venv. On Debian or Ubuntu: apt install python3-venv") from None
        require("python", "-m", "pip", "install", "--quiet", "uv")


def setup() -> None:
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    wanted = hashlib.sha256(inputs + bytes(ROOT)).hexdigest()
    stamp = VENV / "installed"
    if stamp.exists() and stamp.read_text(encoding="ascii") == wanted:
        return
    install_uv()
    require("uv", "pip", "install", "-q", "-p", VENV, "--compile-bytecode", "-r", "requirements.txt", "-e", ".")
    stamp.write_text(wanted, encoding="ascii")


def pin(args: list[str]) -> int:
    options = ["--universal", "--python-version=3.11", "--all-extras", "--group=dev", "--no-header", "--no-annotate"]
    return call("uv", "pip", "compile", "-q", "pyproject.toml", *options, "-o", "requirements.txt", *args)


def run(args: list[str]) -> int:
    process = subprocess.Popen([BIN / "deskhand", *args])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the agent's to handle
    return process.wait()


def failed_checks() -> int:
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy", "--platform=linux"],
        ["mypy", "--platform=win32", "--cache-dir=.mypy_cache/win32"],
        ["lint-imports", "--no-logo"],
    ]
    return sum(call(*check) != 0 for check in checks)


def test(args: list[str]) -> int:
    """Run the linters and the tests, and close with one count of both."""
    failed = failed_checks()
    report = ROOT / "build" / "tests.xml"
    report.unlink(missing_ok=True)
    # Tests start the real command hundreds of times.
    call("python", "-m", "compileall", "-q", "backend/deskhand")
    status = call("pytest", "-q", "-n", "auto", f"--junitxml={report}", *args)
    cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    broken = sum(case.find("failure") is not None or case.find("error") is not None for case in cases)
    skipped = sum(case.find("skipped") is not None for case in cases)
    failed += broken or status != 0
    print(f"{len(cases) - broken - skipped} passed, {failed} failed")
    return int(failed > 0)


def freeze(args: list[str]) -> int:
    """Build dist/deskhand, and run the conformance suite and a sandboxed task on it."""
    require("pyinstaller", "--noconfirm", "--log-level=WARN", "scripts/freeze/deskhand.spec")
    os.environ["FROZEN_DESKHAND"] = str(ROOT / "dist" / "deskhand" / "deskhand")
    return call("pytest", "-q", "backend/tests/server/test_frozen.py", *args)


TASKS: dict[str, Callable[[list[str]], int]] = {
    "run": run,
    "test": test,
    "lint": lambda args: failed_checks(),
    "format": lambda args: call("ruff", "check", "--fix-only", "-q") | call("ruff", "format", "-q"),
    "setup": lambda args: 0,
    "pin": pin,
    "models": lambda args: call("python", "scripts/refresh_models.py", *args),
    "freeze": freeze,
    "bench": lambda args: call("python", "scripts/bench/benchmarks.py", *args),
}

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (whatever python3 is runs this file)
        raise SystemExit("Deskhand needs Python 3.11 or newer: https://www.python.org/downloads/")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        raise SystemExit(__doc__)
    install_uv() if sys.argv[1] == "pin" else setup()
    raise SystemExit(TASKS[sys.argv[1]](sys.argv[2:]))
