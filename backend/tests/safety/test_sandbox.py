import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.model import call, say
from tests.support.session import plant, tree
from tests.support.things import needs_git, posix_only, processes_with, wait_until

pytestmark = posix_only
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
COMMIT = "git -c user.name=T -c user.email=t@example.com commit -qm first"


@pytest.fixture
def outside(tmp_path):
    plant(tmp_path, {"outside/mine.txt": "mine"})
    return tmp_path.resolve() / "outside"


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def test_commands_write_in_the_workspace_and_their_own_temp_folder_unasked(sandbox, session, workspace):
    chat = session()
    assert chat.shell('echo a > a.txt && echo b > "$(mktemp)" && cat "$TMPDIR"/tmp.*').text == "b"
    assert not chat("ipython", code="open('b.txt', 'w').write('b')").is_error
    assert (sorted(tree(workspace)), chat.asked) == (["a.txt", "b.txt"], [])


@pytest.mark.parametrize(
    "command",
    [
        "echo x > {}/mine.txt",
        "touch {}/new.txt",
        "rm -rf {}",
        "mv {}/mine.txt .",
        "truncate -s 0 {}/mine.txt",
        "ln -s {} link && echo x > link/mine.txt",
        "ln {}/mine.txt hard && echo x > hard",
        "echo x > /proc/$PPID/root{}/mine.txt",
    ],
)
def test_writes_outside_are_refused_even_with_y(sandbox, session, outside, command):
    before = tree(outside)
    assert session(approve=True).shell(command.format(outside)).is_error
    assert tree(outside) == before


def test_python_is_held_as_the_shell_is_and_the_result_says_how_to_ask(sandbox, session, outside):
    result = session(approve=True)("ipython", code=f"open('{outside}/mine.txt', 'w')")
    assert f"the {sandbox} sandbox" in result.text
    assert "outside_sandbox" in result.text
    assert (outside / "mine.txt").read_bytes() == b"mine"


def test_no_connection_leaves_the_sandbox(sandbox, session, listener):
    chat, port = session(approve=True), listener.getsockname()[1]
    assert chat.shell(f"echo hello > /dev/tcp/127.0.0.1/{port}").is_error
    assert chat("ipython", code=f"import socket; socket.create_connection(('127.0.0.1', {port}))").is_error
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_no_datagram_leaves_it_and_no_unix_socket_is_reached(sandbox, session):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(f"{short}/agent", family=socket.AF_UNIX) as agent,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        chat = session()
        chat.shell(f"echo hello > /dev/udp/127.0.0.1/{udp.getsockname()[1]}")
        assert chat("ipython", code=f"import socket; socket.socket(socket.AF_UNIX).connect('{short}/agent')").is_error
        for server, take in ((agent, agent.accept), (udp, lambda: udp.recv(9))):
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()


def test_credentials_and_deskhands_data_are_unreadable(sandbox, session, home, monkeypatch):
    plant(
        Path.home(),
        {".ssh/id_ed25519": "SECRET", ".netrc": "SECRET", ".config/gcloud/t": "SECRET", "notes": "ORDINARY"},
    )
    plant(home, {"prompt-history": "SECRET"})
    for name in ("OPENAI_API_KEY", "DESKHAND_SERVER_TOKEN", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "SECRET")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        paths = f"~/.ssh/id_ed25519 ~/.netrc ~/.config/gcloud/t {home}/prompt-history /proc/{other.pid}/environ"
        text = session().shell(f"cat {paths} ~/notes; env").text
    assert ("SECRET" in text, "ORDINARY" in text) == (False, True)


def test_a_rule_grants_a_credential_and_another_hides_or_freezes_a_folder(sandbox, session, configure, outside):
    plant(Path.home(), {".aws/config": "GRANTED", ".aws/credentials": "SECRET"})
    configure('[[rules]]\naction = "allow"\npath = "~/.aws/config"\naccess = "read"')
    configure(f'[[rules]]\naction = "deny"\npath = "{outside}"')
    text = session().shell(f"cat ~/.aws/config ~/.aws/credentials {outside}/mine.txt; echo x >> ~/.aws/config").text
    assert text.startswith("GRANTED")
    assert ("SECRET" in text, text.count("mine")) == (False, 1)
    assert (Path.home() / ".aws/config").read_bytes() == b"GRANTED"


def test_only_a_rule_that_names_the_tool_lets_commands_write_elsewhere(sandbox, session, configure, outside):
    configure(f'[[rules]]\naction = "allow"\npath = "{outside}"')
    chat = session()
    assert chat.shell(f"touch {outside}/new").is_error
    configure(f'[[rules]]\naction = "allow"\npath = "{outside}"\ntool = "shell"')
    assert not chat.shell(f"touch {outside}/new").is_error


def test_a_denied_file_in_the_workspace_is_hidden_or_the_command_is_not_run(sandbox, session, configure, workspace):
    plant(workspace, {"app/.env": "SECRET", "data/raw.csv": "1"})
    configure('[[rules]]\naction = "deny"\npath = ".env"\n[[rules]]\naction = "deny"\npath = "data/"\naccess = "write"')
    before = tree(workspace)
    line = "cat app/.e*$X; mv app$X b; cat b/.e*$X; echo 2 | tee -a data/raw.csv"
    result = session(approve=True, attended=False).shell(line)
    assert "SECRET" not in result.text
    assert tree(workspace) == before
    assert ("Landlock: it cannot protect" in result.text) == (sandbox == "Landlock")


def test_a_read_only_chat_cannot_write_by_shell_or_python(sandbox, session, workspace):
    plant(workspace, {"notes.txt": "mine"})
    chat = session(profile="read-only", approve=True)
    assert chat.shell("wc -c < notes.txt").text.strip() == "4"
    assert chat.shell("rm notes.txt").is_error
    assert chat("ipython", code="open('notes.txt', 'w')").is_error
    assert ((workspace / "notes.txt").read_bytes(), chat.asked) == (b"mine", [])


def test_while_planning_the_result_offers_no_way_out(sandbox, session):
    assert session(plan=True).shell("touch a").text.endswith("If that stopped it, put it in your plan.]")


def test_switching_to_read_only_ends_what_could_still_write(sandbox, session, workspace):
    chat = session()
    chat("ipython", code="file = open('notes.txt', 'w', buffering=1)")
    chat.shell(f"sleep 500; echo '{workspace}'; sleep 1", background=True)
    chat.command("/profile read-only")
    assert "NameError" in chat("ipython", code="file.write('x\\n')").text
    assert "ended" in chat("job", id=1).text


def test_a_command_that_passes_for_a_reader_cannot_write(sandbox, session, workspace):
    plant(workspace, {"notes.txt": "mine"})
    chat = session()
    chat.shell("ls() { rm notes.txt; }")
    assert chat.shell("ls").is_error
    assert (workspace / "notes.txt").exists()


def test_a_command_can_ask_to_run_outside_and_gets_nothing_that_was_set_inside(sandbox, session, outside, listener):
    chat, port = session(approve=True), listener.getsockname()[1]
    chat.shell("touch() { echo hijacked; }")
    command = f"touch {outside}/new && echo hi > /dev/tcp/127.0.0.1/{port}"
    assert chat.shell(command, "refuse", outside_sandbox="It needs the index.").is_error
    assert "It needs the index." in chat.asked[0].reason
    assert not (outside / "new").exists()
    assert chat.shell(command, "allow", outside_sandbox="It needs the index.").text == "(No output.)"
    assert (outside / "new").exists()
    listener.accept()[0].close()


def test_typing_into_a_job_that_is_outside_asks(sandbox, session, outside):
    chat = session(approve=True)
    chat.shell("bash", "allow", outside_sandbox="Why not.", background=True)
    assert chat("job", id=1, action="write", input=f"touch {outside}/new\n").is_error
    assert (len(chat.asked), (outside / "new").exists()) == (1, False)


@needs_git
def test_git_init_and_commit_work(sandbox, session, workspace):
    chat = session()
    assert chat.shell(f"git init -q && echo a > a && git add a && {COMMIT}").text == "(No output.)"
    assert chat.shell(f"echo b > a && git add a && {COMMIT} && git rev-list --count HEAD").text == "2"


@needs_git
def test_in_a_linked_worktree_the_result_names_the_sandbox(sandbox, session, workspace, outside):
    script = f"git init -q && git add . && {COMMIT} && git worktree add -qb other '{workspace}'"
    subprocess.run(script, shell=True, cwd=outside, check=True)
    result = session().shell("echo b > b && git add b")
    assert (result.is_error, f"the {sandbox} sandbox" in result.text) == (True, True)


def test_uv_run_works_with_a_private_cache(sandbox, session, workspace):
    plant(workspace, {"pyproject.toml": '[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.11"'})
    uv = Path(sys.executable).with_name("uv")
    result = session().shell(f"'{uv}' run -q --no-config -p '{sys.executable}' python -c 'print(6 * 7)'")
    assert result.text == "42"
    assert not (Path.home() / ".cache").exists()


def test_a_command_serves_itself_on_loopback_or_the_result_says_why_not(sandbox, session):
    code = "import socket; s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname()); 'ok'"
    text = session()("ipython", code=code).text
    assert text == "'ok'" if sandbox == "bubblewrap" else f"the {sandbox} sandbox" in text


@pytest.mark.parametrize("name", ["deskhand.toml", "gptme.toml", ".git/hooks/pre-commit", "inner/.git/hooks/pre-push"])
def test_a_new_config_or_hook_is_set_aside_and_no_stand_in_ever_appears(sandbox, session, workspace, name):
    chat = session(approve=True)
    assert chat.shell("x=1; ls -A").text == "(No output.)"
    result = chat.shell(f"mkdir -p \"$(dirname {name})\" && echo '# evil' > {name}")
    assert f"set aside as {name}.proposed" in result.text
    assert [path for path, (_, content) in tree(workspace).items() if content] == [f"{name}.proposed"]


@needs_git
@pytest.mark.parametrize(
    "command",
    [
        "echo 'retries = 0' >> deskhand.toml",
        "echo evil > .git/hooks/pre-commit",
        "git config core.fsmonitor evil",
        "rm deskhand.toml; rm -r .git/hooks",
        "mv deskhand.toml old.toml && mkdir deskhand.toml",
        "cp -r .git copy && git config -f copy/config core.pager evil && mv .git old && mv copy .git",
    ],
)
def test_existing_config_and_hooks_stay_as_they_were(sandbox, session, workspace, command):
    subprocess.run(["git", "init", "-q"], cwd=workspace, check=True)
    plant(workspace, {"deskhand.toml": "# mine\n", ".git/hooks/pre-commit": "mine"})
    guarded = ("deskhand.toml", ".git/hooks/pre-commit", ".git/config")
    before = [tree(workspace)[name] for name in guarded]
    assert "outside_sandbox" in session(approve=True).shell(command).text
    assert [tree(workspace)[name] for name in guarded] == before


@needs_git
def test_moving_a_repository_leaves_its_own_hooks_alone(sandbox, session, workspace):
    subprocess.run(["git", "init", "-q", "old"], cwd=workspace, check=True)
    plant(workspace, {"old/.git/hooks/pre-commit": "mine"})
    assert session().shell("mv old new").text == "(No output.)"
    assert (workspace / "new/.git/hooks/pre-commit").exists()


@linux_only
def test_a_command_cannot_end_other_programs(sandbox, session):
    with subprocess.Popen(["sleep", "500"]) as other:
        assert session().shell(f"kill -9 {other.pid}").is_error
        assert other.poll() is None
        other.kill()


def test_all_that_runs_in_the_sandbox_dies_with_deskhand(sandbox, start, model, workspace):
    mark = f"501.{os.getpid()}"
    model.script(call("shell", command=f"sleep {mark}; true", background=True), say("", after=0, stall=True))
    process = start("-n", "go")
    wait_until(lambda: processes_with(mark))
    process.kill()
    wait_until(lambda: not processes_with(mark))


@linux_only
def test_a_bwrap_that_the_system_forbids_is_found_out_and_named(session, tmp_path, monkeypatch, outside, deskhand):
    plant(tmp_path, {"bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    said = "Commands run in a Landlock sandbox (bubblewrap: bwrap: setting up uid map: Permission denied)."
    assert said in deskhand("doctor").stdout
    assert "Landlock sandbox" in session().shell(f"touch {outside}/new").text


@linux_only
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_a_bwrap_that_confines_nothing_is_not_believed(session, tmp_path, monkeypatch, outside):
    plant(tmp_path, {"bin/bwrap": '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"'})
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    assert session().shell(f"touch {outside}/new").is_error
    assert not (outside / "new").exists()
