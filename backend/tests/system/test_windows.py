import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from deskhand.mcp.offer import Offer
from deskhand.plugins.context import Context
from deskhand.settings.secrets import Secrets
from deskhand.settings.toml import read_toml
from deskhand.system.blobs import Blobs
from deskhand.system.own_programs import command_to_type
from deskhand.system.shells import Cmd, find_shell
from tests.support.model import call, say
from tests.support.things import hold_exclusively, hunk, processes_with, wait_until, windows_only

pytestmark = windows_only


@pytest.fixture
def cmd(monkeypatch):
    monkeypatch.setenv("DESKHAND_SHELL", "cmd")


@pytest.mark.parametrize("shell", ["pwsh", "cmd"])
def test_a_command_has_no_console_window(use, shell, monkeypatch):
    monkeypatch.setenv("DESKHAND_SHELL", shell)
    asking = "import ctypes; print(ctypes.windll.kernel32.GetConsoleWindow())"
    assert use("shell", command=f'{"& " * (shell == "pwsh")}"{sys.executable}" -c "{asking}"').text == "0"
    assert use("ipython", code=asking).text == "0"


@pytest.mark.parametrize("shell", ["pwsh", "cmd"])
def test_a_command_that_the_user_is_told_to_type_runs(use, shell, monkeypatch, tmp_path):
    monkeypatch.setenv("DESKHAND_SHELL", shell)
    (folder := tmp_path / "Zoë O'Müller (x86)").mkdir()
    with monkeypatch.context() as frozen:
        frozen.setattr(sys, "frozen", True, raising=False)
        frozen.setattr(sys, "executable", shutil.copy(os.environ["COMSPEC"], folder))
        typed = command_to_type("/c", "echo", "ran")
    assert use("shell", command=typed).text == "ran"


@pytest.mark.frozen
@pytest.mark.parametrize("shell", ["pwsh", "cmd"])
def test_a_user_name_with_spaces_and_accents(deskhand, model, tmp_path, monkeypatch, shell):
    (user := tmp_path / "Zoë O'Müller (李)").mkdir()
    for name in ("USERPROFILE", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(user))
    monkeypatch.setenv("DESKHAND_HOME", str(user / "data"))
    monkeypatch.setenv("DESKHAND_SHELL", shell)
    (folder := user / "Dökuments").mkdir()
    model.script(
        call("save", path="~/Dökuments/é.txt", content="é✓"),
        call("shell", command="mkdir inner"),
        call("shell", command="cd inner"),
        call("ipython", code="print(open('é.txt', encoding='utf-8').read())"),
        say("Done."),
    )
    deskhand("-n", "-y", "-w", folder, "go")
    assert model.requests[-1].tool_results[2:] == [f"[The folder is now {folder / 'inner'}]", "é✓"]
    deskhand("undo", "-y", cwd=folder)
    assert list(folder.iterdir()) == []


def test_long_paths_work_where_the_system_limits_them(deskhand, model, tmp_path, monkeypatch):
    deep = tmp_path.joinpath(*["a folder with a long name"] * 11)
    os.makedirs(rf"\\?\{deep}")
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "support" / "path_limit"))
    plain = subprocess.run([sys.executable, "-c", f"open(r'{deep}/a', 'w')"], capture_output=True, text=True)
    assert "cannot find the path" in plain.stderr

    monkeypatch.setenv("DESKHAND_HOME", str(deep / "data"))
    model.script(
        call("save", path="in/a.txt", content="one\n"),
        call("patch", path="in/a.txt", patch=hunk("one", "two")),
        call("ipython", code="import shutil; print(shutil.copyfile('in/a.txt', 'in/b.txt'))"),
        call("shell", command="echo ran"),
        call("read", path="in/b.txt"),
        say("Done."),
    )
    (work := deep / "work").mkdir()
    deskhand("-n", "-y", "-w", work, "--name", "long", "go")
    assert model.requests[-1].tool_results[2:] == ["in/b.txt", "ran", "two"]
    deskhand("undo", "-y", "-w", work)
    assert list(work.iterdir()) == []


def test_the_shell_falls_back_to_5_1_and_then_to_cmd_but_never_to_the_current_folder(tmp_path, monkeypatch):
    (system := tmp_path / "System32").mkdir()
    (old := system / "WindowsPowerShell" / "v1.0").mkdir(parents=True)
    for path in (tmp_path / "pwsh.exe", old / "powershell.exe", system / "cmd.exe"):
        path.touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    assert "PowerShell 5.1" in find_shell().description
    shutil.rmtree(old)
    assert find_shell() == Cmd(str(system / "cmd.exe"))


def test_cmd_keeps_its_folder_and_variables(cmd, use, model, workspace, monkeypatch):
    monkeypatch.setenv("GONE", "here")
    (workspace / "sub dir").mkdir()
    first = use("shell", command='cd "sub dir"\nset "A=x & y"\nset GONE=\nexit /b 1')
    assert (first.text, first.is_error) == (f"[The folder is now {workspace / 'sub dir'}]\n[Exit code 1]", True)
    use("shell", command="set B=2")
    assert use("shell", command='echo "%A%" %B% [%GONE%]').text == '"x & y" 2 []'
    assert use("shell", command="exit 3").text == "[Exit code 3]"
    assert use("shell", command="for %%i in (1 2) do echo %%i%B%").text.split() == ["12", "22"]
    assert "The shell is cmd.exe" in model.requests[0].system


def test_cmd_carries_text_beyond_the_code_page(cmd, use, workspace):
    use("shell", command="set A=é✓日本\necho %A%>a.txt\necho lost>nul")
    assert use("shell", command="echo %A%").text == "é✓日本"
    assert {path.name: path.read_bytes() for path in workspace.iterdir()} == {"a.txt": "é✓日本\r\n".encode()}


def test_a_timeout_ends_all_that_cmd_started(cmd, use, tmp_path):
    sleeper = f'"{sys.executable}" -c "import time; time.sleep(500)" {tmp_path.name}-cmd'
    assert use("shell", command=sleeper, timeout=3).text.startswith("[Stopped after 3 seconds.")
    wait_until(lambda: not processes_with(f"{tmp_path.name}-cmd"))


def test_in_cmd_every_command_asks_and_rules_still_forbid(cmd, session, configure):
    configure('[[rules]]\naction = "deny"\ncommand = "rm"')
    chat = session()
    assert "refused" in chat.shell("dir").text
    assert "A rule forbids" in chat.shell("echo a & @d^el a.txt", "allow").text


@pytest.mark.parametrize(
    ("name", "content", "read"),
    [
        ("secrets.json", '{"a": {"value": "kept"}}', lambda path: Secrets(path).get("a")),
        ("config.toml", 'a = "kept"', lambda path: read_toml(path)["a"]),
        ("state.json", '{"a": "kept"}', lambda path: Context("p", path.parent, *[None] * 4).stored("state")["a"]),
        ("offer.json", '{"about": "kept"}', lambda path: Offer.read(path).about),
        ("ab/cd", "kept", lambda path: Blobs(path.parent.parent).read("abcd").decode()),
    ],
)
def test_our_own_files_are_read_though_held_for_a_moment_as_when_replaced(tmp_path, name, content, read):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    path.write_text(content, encoding="utf-8")
    threading.Timer(0.2, hold_exclusively(path)).start()
    assert read(path) == "kept"
