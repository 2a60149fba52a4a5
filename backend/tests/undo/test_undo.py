import json
import os
import random
import shlex
import shutil
import stat
import subprocess
import sys
import threading
import time

import pytest

from deskhand import InputError
from tests.support.model import call, say
from tests.support.session import plant, tree
from tests.support.things import hunk, needs_git, posix_only, wait_until, windows_only

FILES = {
    "notes.txt": "milk\r\n",
    ".env": "KEY=1",
    ".gitignore": ".env\nbuild/",
    "build/out.bin": bytes(range(256)),
    "photos/2024/ü é.jpg": os.urandom(3_000_000),
    "empty.txt": "",
}


@pytest.fixture
def chat(session, workspace):
    plant(workspace, FILES)
    (workspace / "nothing here").mkdir()
    return session(approve=True)


def python(code):
    return call("ipython", code=f"import os, shutil\n{code}")


CHANGES = {
    "save": call("save", path="new/deep/file.txt", content="x"),
    "patch": call("patch", path="notes.txt", patch=hunk("milk", "eggs")),
    "files": call(
        "files",
        operations=[
            {"action": "move", "path": "photos", "to": "a/b/"},
            {"action": "delete", "path": "build"},
            {"action": "copy", "path": ".env", "to": "nothing here/"},
            {"action": "move", "path": "notes.txt", "to": "Notes.txt"},
            {"action": "mkdir", "path": "x/y"},
        ],
    ),
    "rm": call("shell", command="rm -r -Force *" if sys.platform == "win32" else "rm -rf * .env"),
    "mv": call("shell", command="mv photos pictures; mv notes.txt photos"),
    "python": python("open('.env', 'a').write('2'); shutil.rmtree('build'); open('build', 'w').close()"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_undo_and_redo_give_back_each_tree_exactly(chat, workspace, change):
    before = tree(workspace)
    assert not chat.turn(change)[0].is_error
    after = tree(workspace)
    assert after != before
    for command, wanted in [("/undo", before), ("/redo", after)] * 2:
        assert chat.command(command).startswith("Restored")
        assert tree(workspace) == wanted


def random_command(chance, folder):
    existing = [shlex.quote(f"./{name}") for name in tree(folder)] or ["./a"]
    names = ["a", "B", "b", "ü ñ", "-x", ".hidden", "line\nbreak", "a/a", "b/B", "a/b/c"]
    one, fresh = chance.choice(existing), shlex.quote(f"./{chance.choice(names)}")
    some = chance.choice([one, fresh])
    return chance.choice(
        [
            f"echo {chance.randrange(10)} > {some}",  # the same size, within one tick of the clock
            f"printf '\\0\\377{chance.random()}' >> {some}",
            f"mkdir -p {fresh}",
            f"rm -rf {one}",
            f"mv {one} {fresh}",
            f"mv {fresh} {one}",
            f"cp -RP {one} {fresh}",
            f"ln -sfn {chance.choice([one, '..', 'nowhere'])} {some}",
            f"chmod {chance.choice(['755', '700', '555', 'a-w', 'u+x', 'g+s'])} {one}",
            f": > {some}",
            f"ln {one} {fresh}",
            f"touch -r {one} .stamp; echo {chance.randrange(10)} > {one}; touch -r .stamp {one}",
            "echo x > $'./not utf-8 \\xff'" if sys.platform == "linux" else "true",
        ]
    )


@posix_only
@pytest.mark.parametrize("seed", range(12))
def test_random_shell_operations_are_undone_turn_by_turn(sandbox, session, workspace, seed):
    chance, chat, trees = random.Random(f"{sandbox}{seed}"), session(), []
    plant(workspace, {"a/a": "1", "a/b/c": "2", "B": "3"})
    while len(trees) < 5:
        trees.append(tree(workspace))
        chat.turn(*[lambda request: call("shell", command=random_command(chance, workspace))] * chance.randint(1, 8))
        if tree(workspace) == trees[-1]:
            trees.pop()
    last = tree(workspace)
    for wanted in reversed(trees):
        assert chat.agent.changes.undo().is_whole
        assert tree(workspace) == wanted
    for _ in trees:
        chat.agent.changes.redo()
    assert tree(workspace) == last
    assert chat.agent.changes.undo(everything=True).is_whole
    assert tree(workspace) == trees[0]


def test_changes_are_seen_in_folders_that_have_long_been_still(chat, workspace):
    for _ in range(2):
        time.sleep(0.1)  # past the tick within which a stamp is distrusted
        chat.turn(python("1"))
    before = tree(workspace)
    chat.turn(python("open('build/new', 'w').close(); open('photos/2024/ü é.jpg', 'r+b').write(b'xxxxxxxx')"))
    assert chat.notices[-1].startswith("2 files changed")
    chat.command("/undo")
    assert tree(workspace) == before


def test_one_file_one_turn_or_the_whole_conversation(chat, workspace):
    before = tree(workspace)
    chat.turn(call("save", path="a b.txt", content="1"), call("save", path="b.txt", content="1"), prompt="first")
    chat.turn(call("save", path="c.txt", content="1"), prompt="second")
    chat.turn(call("save", path="d.txt", content="1"), prompt="third")
    chat.turn(call("read", path="."), prompt="only looks")
    chat.command("/undo a b.txt")
    assert sorted(tree(workspace).keys() - before) == ["b.txt", "c.txt", "d.txt"]
    chat.command("/undo 2")
    assert sorted(tree(workspace).keys() - before) == ["b.txt", "d.txt"]
    headings = [line for line in chat.command("/changes").splitlines() if line.startswith("Turn")]
    assert [line[24:] for line in headings] == [" (partly undone): first", " (undone): second", ": third"]
    chat.command("/undo --all")
    assert tree(workspace) == before
    with pytest.raises(InputError, match="nothing to undo"):
        chat.command("/undo")


def test_one_file_comes_back_with_the_folders_that_were_deleted_around_it(chat, workspace):
    chat.turn(python("shutil.rmtree('photos'); os.remove('notes.txt')"))
    chat.command("/undo photos/2024/ü é.jpg")
    assert (workspace / "photos/2024/ü é.jpg").read_bytes() == FILES["photos/2024/ü é.jpg"]
    assert not (workspace / "notes.txt").exists()


@pytest.mark.parametrize("named", ["notes.txt", "build/list.txt"])
@pytest.mark.parametrize("then", ["1", "open('build/list.txt', 'a').write('eggs')"], ids=["moved", "and edited"])
def test_a_move_is_taken_back_at_both_ends(chat, workspace, named, then):
    before = tree(workspace)
    chat.turn(python("os.rename('notes.txt', 'build/list.txt')"), python(then))
    chat.command(f"/undo {named}")
    assert tree(workspace) == before


@pytest.mark.parametrize("named", ["photos", "sorted"])
def test_a_moved_folder_leaves_no_empty_one_behind(chat, workspace, named):
    before = tree(workspace)
    chat.turn(python("os.renames('photos', 'sorted/pictures')"))
    chat.command(f"/undo {named}")
    assert tree(workspace) == before


def test_a_moved_file_stays_if_its_old_name_is_taken(chat, workspace):
    chat.turn(python("os.rename('notes.txt', 'list.txt')"))
    plant(workspace, {"notes.txt": "mine"})
    before = tree(workspace)
    assert "list.txt was left as it is: it was moved from notes.txt, and cannot go back." in chat.command("/undo")
    assert tree(workspace) == before


def test_what_is_saved_while_undo_waits_for_an_answer_comes_back_with_redo(chat, workspace):
    def save_then_agree(path):
        plant(workspace, {"notes.txt": "my last word"})
        return True

    chat.turn(CHANGES["patch"])
    plant(workspace, {"notes.txt": "mine"})
    chat.agent.changes.take_back(chat.agent.changes.to_undo(), save_then_agree)
    chat.command("/redo")
    assert (workspace / "notes.txt").read_bytes() == b"my last word"


def test_changes_lists_moves_and_shows_a_diff_and_the_model_hears_of_an_undo(chat, model):
    chat.turn(CHANGES["patch"], python("os.rename('.env', 'env'); os.remove('empty.txt')"))
    assert chat.notices == ["3 files changed. /undo takes that back, and /changes lists it."]
    assert chat.command("/changes").splitlines()[1:] == [
        "  deleted  empty.txt",
        "  moved    .env -> env",
        "  changed  notes.txt",
    ]
    assert chat.command("/changes notes.txt").endswith("-milk\n+eggs")
    chat.command("/undo")
    chat.turn()
    assert "The user has taken back changes to files. Restored 3 files" in model.requests[-1].text


def test_what_the_user_changed_afterwards_is_left_alone_even_with_y(deskhand, model, workspace):
    plant(workspace, {"a.txt": "old", "b.txt": "old"})
    saves = (call("save", path=name, content="agent") for name in ("a.txt", "b.txt", "new/c.txt"))
    model.script(*saves, say("Done."))
    assert "3 files changed. `deskhand undo` takes that back." in deskhand("-n", "go").stderr
    plant(workspace, {"b.txt": "mine", "new/d.txt": "mine"})
    edited = tree(workspace)

    assert "Add -y" in deskhand("undo", status=2).stderr
    assert tree(workspace) == edited
    said = deskhand("undo", "-y", status=1).stdout
    assert "b.txt has changed since, so it was left alone." in said
    assert "new was left as it is: it still holds d.txt." in said
    contents = {name: content for name, (_, content) in tree(workspace).items()}
    assert contents == {"a.txt": b"old", "b.txt": b"mine", "new": None, "new/d.txt": b"mine"}

    deskhand("undo", "-y", "--force", "b.txt")
    assert (workspace / "b.txt").read_bytes() == b"old"
    deskhand("redo", "-y")
    assert (workspace / "b.txt").read_bytes() == b"mine"
    (turn,) = json.loads(deskhand("changes", "--json").stdout)
    assert [os.path.basename(file["path"]) for file in turn["files"] if file["undone"]] == ["a.txt", "c.txt"]


def test_the_hint_to_force_names_the_turn(chat, workspace):
    chat.turn(CHANGES["patch"])
    chat.turn(python("os.mkdir('node_modules')"))
    plant(workspace, {"notes.txt": "mine"})
    assert "undo deletes nothing that it has no copy of (dependencies)" in chat.command("/undo")
    chat.command(chat.command("/undo").splitlines()[-1].removesuffix(" restores anyway."))
    assert (workspace / "notes.txt").read_bytes() == b"milk\r\n"


def test_a_turn_with_nothing_left_in_force_is_passed_by(chat, workspace):
    before = tree(workspace)
    chat.turn(CHANGES["patch"])
    chat.turn(python("open('a', 'w').close(); open('temp', 'w').close()"), python("os.remove('temp')"))
    chat.command("/undo a")
    chat.command("/undo")
    assert tree(workspace) == before


def test_in_a_subfolder_undo_says_where_the_work_was(chat, deskhand, workspace):
    chat.turn(CHANGES["patch"])
    assert f"has worked in {workspace}, so try there." in deskhand("undo", cwd=workspace / "build", status=2).stderr


def test_the_terminal_asks_about_each_file_that_changed_since(chat, terminal, workspace):
    chat.turn(CHANGES["patch"])
    plant(workspace, {"notes.txt": "mine"})
    screen = terminal("undo")
    for question in ("Take them back?", "notes.txt has changed since. Restore it anyway?"):
        screen.see(question)
        screen.type("y\r")
    assert (screen.wait(), (workspace / "notes.txt").read_bytes()) == (0, b"milk\r\n")


def test_the_users_edits_between_steps_are_not_taken_for_the_agents(chat, workspace):
    def edit_then_call(request):
        plant(workspace, {"mine.txt": "mine", "a.txt": "mine"})
        return python("open('b.txt', 'w').close()")

    chat.turn(python("open('a.txt', 'w').close()"), edit_then_call)
    chat.command("/undo")
    assert sorted(name for name in tree(workspace) if name.endswith(".txt") and name not in FILES) == [
        "a.txt",
        "mine.txt",
    ]


def test_an_edit_outside_the_workspace_is_undone_too(chat, tmp_path):
    plant(tmp_path, {"elsewhere/a.txt": "old"})
    before = tree(tmp_path / "elsewhere")
    saves = (call("save", path=f"../elsewhere/{name}", content="new") for name in ("a.txt", "sub/b.txt"))
    chat.turn(*saves, answer="allow")
    assert len(tree(tmp_path / "elsewhere")) == 3
    chat.command("/undo")
    assert tree(tmp_path / "elsewhere") == before


def test_two_conversations_in_one_folder_undo_only_their_own(session, workspace):
    first, second = session(approve=True), session(approve=True)
    for chat, name in [(first, "1"), (second, "2"), (first, "3"), (second, "4")]:
        chat.turn(python(f"open('{name}', 'w').close()"))
    first.command("/undo --all")
    assert sorted(tree(workspace)) == ["2", "4"]


def test_steps_in_one_folder_take_turns(open_agent, model, workspace, runtime):
    slow = python("open('slow', 'w').close()\nwhile not os.path.exists('../go'): pass")
    quick = call("save", path="quick", content="")
    first, second = open_agent(), open_agent()
    model.script(slow, quick, say("Done."), say("Done."))
    running = threading.Thread(target=first.ask, args=("go",))
    running.start()
    wait_until((workspace / "slow").exists)
    for event in second.run("go"):
        if getattr(event, "text", "").startswith("Waiting for a checkpoint"):
            assert not (workspace / "quick").exists()
            (workspace.parent / "go").touch()
    running.join()
    first.changes.undo()
    assert list(tree(workspace)) == ["quick"]


@needs_git
@pytest.mark.parametrize("repository", [".", "..", "inner"], ids=["inside", "below", "above"])
def test_repositories_are_covered_and_never_touched(session, workspace, repository):
    subprocess.run(["git", "init", "-q", repository], cwd=workspace, check=True)
    plant(workspace, {"inner/code.py": "1", "inner/.gitignore": "*.py"})
    before, git = tree(workspace), workspace / repository / ".git"
    stamps = {path: path.stat().st_ctime_ns for path in (git, *git.rglob("*"))}
    chat = session(approve=True)
    chat.turn(python("os.remove('inner/code.py')"))
    chat.command("/undo")
    assert tree(workspace) == before
    assert {path: path.stat().st_ctime_ns for path in (git, *git.rglob("*"))} == stamps


@posix_only
def test_undo_removes_a_link_and_never_what_it_points_to(chat, workspace, tmp_path):
    plant(tmp_path, {"elsewhere/2024/ü é.jpg": "theirs"})
    before, elsewhere = tree(workspace), tree(tmp_path / "elsewhere")
    chat.shell("rm -r photos && ln -s ../elsewhere photos")
    chat.command("/undo")
    assert (tree(workspace), tree(tmp_path / "elsewhere")) == (before, elsewhere)


@posix_only
def test_undo_does_not_write_through_a_link_that_came_later(chat, workspace, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    chat.shell("rm build/out.bin")
    (workspace / "build").rmdir()
    (workspace / "build").symlink_to(tmp_path / "elsewhere")
    assert "a folder above it is now a link" in chat.command("/undo --force")
    assert tree(tmp_path / "elsewhere") == {}


@windows_only
def test_undo_removes_a_junction_and_never_what_it_points_to(chat, workspace, tmp_path):
    plant(tmp_path, {"elsewhere/a.txt": "theirs"})
    chat.turn(python(f"import _winapi; _winapi.CreateJunction({str(tmp_path / 'elsewhere')!r}, 'joined')"))
    if not (workspace / "joined" / "a.txt").exists():
        pytest.skip("needs junctions, which Wine lacks")
    chat.command("/undo")
    assert (os.path.lexists(workspace / "joined"), list(tree(tmp_path / "elsewhere"))) == (False, ["a.txt"])


def test_a_read_only_file_is_restored(chat, workspace):
    (workspace / "notes.txt").chmod(stat.S_IREAD)
    before = tree(workspace)
    chat.turn(python("os.chmod('notes.txt', 0o666); open('notes.txt', 'w').close(); os.chmod('notes.txt', 0o400)"))
    chat.command("/undo")
    assert tree(workspace) == before


@posix_only
@pytest.mark.parametrize(
    "commands",
    [
        ["echo new > d/e/a; chmod 644 d/e d"],
        ["echo new > d/e/a", "chmod -R 644 d"],
        ["mkdir -p n/o; mv d n/o; chmod 0 n/o n"],
        ["chmod 0 d", "chmod 755 d; rm -r d"],
    ],
    ids=str,
)
def test_a_folder_that_a_command_closed_hides_nothing_from_undo(model, workspace, commands):
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] * (os.geteuid() == 0)
    if as_user and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv")
    plant(workspace, {"d/e/a": "old"})
    before = tree(workspace)
    model.script(*(call("shell", command=command) for command in commands), say("Done."))
    for arguments in (["-n", "-y", "go"], ["undo", "-y"], ["redo", "-y"], ["undo", "-y"]):
        line = [*as_user, sys.executable, "-m", "deskhand", *arguments]
        subprocess.run(line, cwd=workspace, stdin=subprocess.DEVNULL, check=True)
    assert tree(workspace) == before
