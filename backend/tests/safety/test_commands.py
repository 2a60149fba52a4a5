"""Commands with no sandbox, as on Windows."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.safety.scripts import plain_commands
from tests.safety.test_gate import rule
from tests.support.model import call, say
from tests.support.session import plant, tree
from tests.support.things import WINDOWS, needs_git, posix_only

pytestmark = pytest.mark.usefixtures("no_sandbox")


@pytest.fixture
def asks(session, workspace, monkeypatch):
    """Which of some commands ask first. Those are refused."""
    plant(workspace, {"notes.txt": "b\na\n", "sub/more.txt": "c\n"})
    plant(Path.home(), {".ssh/id_rsa": "SECRET"})

    def run(shell, commands):
        if not shutil.which(shell) or (WINDOWS and shell == "bash"):
            pytest.skip(f"needs {shell}")
        monkeypatch.setenv("DESKHAND_SHELL", shell)
        chat = session()
        results = chat.turn(*(call("shell", command=command) for command in commands))
        assert "SECRET" not in "".join(result.text for result in results)
        return [request.call.values["command"] for request in chat.asked]

    return run


READING = {
    "bash": [
        "ls -la",
        "cat notes.txt | sort | head -1",
        "grep -rn 'a b' . 2>/dev/null; pwd # why",
        "cd sub && wc -l *",
    ],
    "pwsh": ["Get-ChildItem -Recurse | Select-Object Name, Length", "cat 'notes.txt'; pwd 2>$null", "cd sub"],
}
RIDING = {
    "bash": [
        *("ls; rm x", "ls && rm x", "ls | tee x", "ls & rm x", "ls\nrm x", "ls > x", "ls >> x", "ls 2>&1 > x"),
        *("ls $(rm x)", 'ls "$(rm x)"', "ls `rm x`", "ls <(rm x)", "cat <<E\n$(rm x)\nE", "ls ${X:=y}", "ls '; rm x"),
        *("X=1 ls", "./ls", "env ls", "ls #\nrm x", "ls a#; rm x", "find . -delete", "find . -exec rm x ';'"),
        *("sort -o x notes.txt", "sort --out=x notes.txt", "sort -ro x notes.txt", "lsx"),
        *("cat ~/.ssh/id_rsa", "cat ~/.s*/id*", "cd ~ && cat .ssh/id_rsa", "grep -r S ~", "cd; cat .ssh/id_rsa"),
    ],
    "pwsh": [
        *("ls; rm x", "ls > x", "ls | Remove-Item", "ls | % { rm $_ }", "ls (rm x)", 'ls "$(rm x)"', "ls @(rm x)"),
        *("& rm x", "ls\rrm x", "ls \u2018a'; rm x; 'b\u2019", "ls `\n; rm x", "[IO.File]::Delete('x')", "ls Env:"),
        *("cat ~/.ssh/id_rsa", "cat -Path:~/.ssh/id_rsa", "cat notes.txt,~/.ssh/id_rsa", "ls ~ -r -force | sls S"),
        "cat notes.txt | ls | sls S",
    ],
}


@pytest.mark.parametrize("shell", READING)
def test_commands_known_to_only_read_run_unasked(asks, shell):
    assert asks(shell, READING[shell]) == []


@pytest.mark.parametrize("shell", RIDING)
def test_nothing_rides_on_a_command_that_only_reads(asks, shell):
    assert asks(shell, RIDING[shell]) == RIDING[shell]


@pytest.mark.parametrize("shell", RIDING)
def test_nothing_rides_on_an_allowed_prefix(asks, configure, workspace, shell):
    configure(rule("allow", command="mkdir new"))
    riding = ["mkdir new; rm x", "mkdir new $(rm x)", "mkdir new > x", "mkdir newer", "mkdir other new"]
    assert asks(shell, ["cd sub; mkdir 'new'; ls", *riding]) == riding
    assert (workspace / "sub/new").is_dir()


@pytest.mark.parametrize(
    "command",
    [
        *("git push", "git -C . push origin", "ls; /usr/bin/git push", "echo $(git push)", "X=1 g'i't push"),
        *("sudo -u me git push", "bash -c 'cd . && git push'", "if true; then git push; fi", "GIT.EXE push"),
    ],
)
def test_a_denied_command_is_found_however_it_is_wrapped(session, configure, command):
    configure(rule("deny", command="git push"))
    assert session(approve=True).shell(command).text == "Denied. A rule forbids commands that start with `git push`."


def test_a_deny_leaves_mere_mentions_alone(session, configure):
    configure(rule("deny", command="git push"))
    assert session().shell("echo 'git push'").text == "git push"


def test_y_does_not_carry_a_command_past_a_rule_or_to_a_key(session, configure, workspace):
    plant(workspace, {".env": "SECRET", "data/a.csv": "1"})
    plant(Path.home(), {".ssh/id_rsa": "SECRET"})
    configure(
        "\n".join([rule("deny", path=".env"), rule("deny", path="data/", access="write"), rule("deny", host="a.test")])
    )
    chat, before = session(approve=True, attended=False), tree(workspace)
    for command in (
        "cat .env",
        "cat $HOME/.ssh/id_rsa",
        "rm -r data",
        "cd data; rm a.csv",
        "fetch-it https://me@www.a.test/x",
    ):
        assert chat.shell(command).text.startswith(("Denied.", "Not run"))
    assert tree(workspace) == before


@pytest.mark.parametrize(
    "command", ["echo 2 > data/a.csv", "cd data; echo 2 >>'new one'", "mv data old", "mv b.csv data", "cp b.csv data/c"]
)
def test_y_does_not_carry_a_write_past_a_rule(session, configure, workspace, command):
    plant(workspace, {"data/a.csv": "1", "b.csv": "2"})
    configure(rule("deny", path="data/", access="write"))
    chat = session(approve=True, attended=False)
    assert chat.shell(command).text.startswith("Denied.")
    assert not chat.shell("cat data/a.csv > c.csv; cp data/a.csv .").is_error


def test_n_alone_refuses_a_command_and_names_y(deskhand, model, workspace):
    for flags, made in ((["-n"], []), (["-n", "-y"], ["new"])):
        model.script(call("shell", command="mkdir new"), say("Done."))
        deskhand(*flags, "go")
        assert list(tree(workspace)) == made
    assert model.requests[1].tool_results[0].endswith("-y allows it.")


def test_one_answer_allows_commands_for_the_chat_and_always_saves_a_prefix(session, workspace, tmp_path):
    chat = session()
    chat.shell("mkdir one", "chat")
    assert (chat.asked[0].for_chat, chat.shell("mkdir two").is_error) == ("all uses of shell", False)
    chat = session()
    chat.shell("mkdir three", "always")
    assert chat.asked[0].for_good == f"commands that start with `mkdir three` in {workspace.name}"
    (workspace / "three").rmdir()
    assert not session().shell("mkdir three").is_error
    assert session(workspace=Path.home()).shell("mkdir three").text == "The user refused this call."


@needs_git
def test_git_only_reads_unless_the_repository_could_make_it_run_something(asks, workspace):
    shell = "pwsh" if WINDOWS else "bash"
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    writing = ["git branch new", "git -c core.pager=x log", "git diff --output=x", "git commit"]
    assert asks(shell, ["git status --short", "git diff --stat", "git branch", *writing]) == writing
    subprocess.run(["git", "config", "core.fsmonitor", "evil"], cwd=workspace, check=True)
    assert asks(shell, ["git status"]) == ["git status"]


@posix_only
def test_a_program_in_the_workspace_does_not_pass_for_a_reader(asks, workspace, monkeypatch):
    plant(workspace, {"bin/ls": "#!/bin/sh\n", "-delete": ""})
    (workspace / "bin/ls").chmod(0o755)
    monkeypatch.setenv("PATH", f"{workspace / 'bin'}:{os.environ['PATH']}")
    assert asks("bash", ["ls", "find *"]) == ["ls", "find *"]


@posix_only
@settings(max_examples=400)
@given(st.lists(st.sampled_from([*"ab ;|&'\"\\#$`(){}<>=!\n\t\r", "p ", "; p ", "&& p ", " 2>&1", " >/dev/null"])))
def test_bash_runs_no_more_and_no_other_than_a_plain_line_is_read_as(tmp_path_factory, pieces):
    line = "p " + "".join(pieces)
    if (commands := plain_commands(line, "bash")) is None:
        return
    spy = r"""command_not_found_handle() { printf '%s\0' "$(printf '%s\1' "$@")" >&9; }
        exec 9>&1; PATH=/none; eval "$0" """
    folder = tmp_path_factory.mktemp("empty")
    done = subprocess.run(["bash", "-c", spy, line + "\n"], cwd=folder, capture_output=True)
    ran = {tuple(entry.split("\1")[:-1]) for entry in done.stdout.decode().split("\0")[:-1]}
    assert ran <= {command.words for command in commands}
    assert ran or b"syntax error" in done.stderr
    assert tree(folder) == {}
