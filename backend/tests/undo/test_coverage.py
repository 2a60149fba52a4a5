"""What undo cannot cover is said first, and its store keeps within its limits."""

import os
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from deskhand import Notice, Runtime
from deskhand.store.database import Database
from deskhand.store.migrations import MIGRATIONS
from deskhand.system import disk
from deskhand.tools import search
from deskhand.undo import survey
from deskhand.undo.restore import Restorer
from tests.support.model import call, say
from tests.support.session import plant, tree
from tests.support.things import WINDOWS, posix_only, wait_until
from tests.undo.test_undo import python

MB = 10**6


def stored_bytes(home):
    with closing(sqlite3.connect(home / "undo.db")) as connection:
        return connection.execute("SELECT total(length(data)) FROM pieces").fetchone()[0]


def test_a_step_that_only_reads_takes_no_checkpoint(session, workspace, home):
    plant(workspace, {"a.txt": "a"})
    results = session().turn(
        call("read", path="a.txt"), call("search", pattern="a"), call("shell", command="cat a.txt")
    )
    assert [result.text for result in results] == ["a", "a.txt:1:a", "a"]
    assert not (home / "undo.db").exists()


def test_gaps_are_named_once_and_before_the_first_write(open_agent, model, configure, workspace):
    configure("[undo]\nfile_mb = 1")
    plant(workspace, {"node_modules/a.js": "", "env/pyvenv.cfg": "", "film.mov": bytes(2 * MB), "a.txt": ""})
    model.script(python("os.remove('a.txt')"), python("1"), say("Done."))
    said = [(e.text, (workspace / "a.txt").exists()) for e in open_agent().run("go") if isinstance(e, Notice)]
    assert said[0][0] == "Undo does not cover env (dependencies), film.mov (over 1 MB), node_modules (dependencies)."
    assert len(said) == 2


@pytest.mark.parametrize(
    "deleting",
    [
        call("files", operations=[{"action": "delete", "path": "old"}]),
        call("shell", command=f"rm -r ol*{' -Force' * WINDOWS}"),
    ],
)
def test_deleting_what_has_no_copy_asks_first(session, configure, workspace, deleting):
    configure("[undo]\nfile_mb = 1")
    plant(workspace, {"old/film.mov": bytes(2 * MB), "old/.git/HEAD": "", "old/a.txt": "a"})
    chat = session()
    chat.turn(deleting)
    losses = f"Undo could not bring back old{os.sep}.git (version history), old{os.sep}film.mov (over 1 MB)."
    assert losses in chat.asked[0].reason
    assert "-y allows it" in session(approve="routine", attended=False).turn(deleting)[0].text
    chat = session(approve=True)
    chat.turn(deleting)
    assert chat.notices[0] == losses
    assert "film.mov was left as it is: undo has no copy of it (over 1 MB)." in chat.command("/undo")
    assert list(tree(workspace)) == ["old", "old/a.txt"]


def test_a_file_too_large_to_copy_is_still_moved_back(session, configure, workspace):
    configure("[undo]\nfile_mb = 1")
    plant(workspace, {"inbox/film.mov": os.urandom(2 * MB), "inbox/node_modules/a.js": "a"})
    before, chat = tree(workspace), session(approve=True)
    chat.turn(python("os.renames('inbox', 'sorted/films')"))
    assert chat.agent.changes.undo().is_whole
    assert tree(workspace) == before


def test_files_beyond_the_workspaces_share_are_moved_back_too(session, configure, workspace):
    configure("[undo]\nstore_mb = 10")
    plant(workspace, {name: os.urandom(MB) for name in "abcdefg"})
    before, chat = tree(workspace), session(approve=True)
    chat.turn(python("for name in 'abcdefg': os.renames(name, f'sorted/{name}.jpg')"))
    assert chat.agent.changes.undo().is_whole
    assert tree(workspace) == before


@pytest.fixture
def film(session, configure, workspace):
    """A chat in a folder with a file that is too large to copy."""
    configure("[undo]\nfile_mb = 1")
    plant(workspace, {"film": bytes(2 * MB), "notes.txt": "milk"})
    return session(approve=True)


@posix_only
def test_a_large_file_is_asked_for_however_it_is_named(session, configure, workspace):
    configure("[undo]\nfile_mb = 1")
    plant(workspace, {f"v/{name}": bytes(2 * MB) for name in ("film", "a [1]", "me@home", "my film")})
    plant(workspace, {"small": "", "build/a": ""})
    (workspace / "link").symlink_to("v")
    losing = ["cd v && rm film", "(cd v; rm film)", "rm 'v/a [1]'", "rm v/me@home", "rm 'v/my film' && echo $?"]
    losing += ["unlink v/film", "mv small v/film", "rm -r link/"]
    chat = session()
    chat.turn(*(call("shell", command=line) for line in [*losing, "rm link", "mv small v", "cd build && rm -r *"]))
    assert [ask.call.values["command"] for ask in chat.asked if "could not bring back" in ask.reason] == losing


def test_large_files_of_one_size_and_date_each_get_their_own_name_back(film, workspace):
    plant(workspace, {"other": b"x" * 2 * MB})
    for name in ("film", "other"):
        os.utime(workspace / name, (1000, 1000))
    before = tree(workspace)
    film.turn(python("os.rename('film', '1'); os.rename('other', '2')"))
    film.command("/undo")
    assert tree(workspace) == before


def test_a_loss_is_told_at_once_and_undo_is_not_offered_for_it(film):
    film.turn(python("os.remove('film')"))
    assert film.notices[1:] == ["That step changed or deleted film (over 1 MB), which undo cannot bring back."]


def test_force_never_deletes_what_has_no_copy(film, workspace):
    film.turn(python("os.rename('film', 'moved')"))
    plant(workspace, {"moved": bytes(3 * MB)})
    film.command("/undo --force")
    assert sorted(tree(workspace)) == ["moved", "notes.txt"]


def test_what_may_be_left_of_a_lost_file_goes_only_by_name(film, workspace):
    film.turn(python("import gzip; gzip.open('film.gz', 'w').write(open('film', 'rb').read()); os.remove('film')"))
    assert "film.gz was left as it is: it may be all that is left of film." in film.command("/undo")
    assert sorted(tree(workspace)) == ["film.gz", "notes.txt"]
    film.command("/undo film.gz")
    assert sorted(tree(workspace)) == ["notes.txt"]


@pytest.mark.parametrize("name", [".git", "node_modules"])
def test_a_renamed_folder_that_has_no_copy_is_left_whole(film, workspace, name):
    plant(workspace, {f"{name}/HEAD": "main"})
    (workspace / name / "refs").mkdir()
    film.turn(python(f"os.rename('{name}', 'backup')"))
    after = tree(workspace)
    said = film.command("/undo")
    assert tree(workspace) == after
    assert [line for line in said.splitlines() if "backup" in line] == [
        f"backup was left as it is: it seems to be {name} under a new name."
    ]


def test_a_file_that_outgrew_the_limit_is_restored_and_its_large_version_kept(film, workspace):
    film.turn(python("open('notes.txt', 'ab').write(bytes(2 * 10**6))"))
    after = tree(workspace)
    assert "so it was kept as notes (before undo 1).txt." in film.command("/undo")
    assert (workspace / "notes.txt").read_bytes() == b"milk"
    assert tree(workspace)["notes (before undo 1).txt"] == after["notes.txt"]
    film.command("/redo")
    assert tree(workspace) == after


def test_an_interrupted_undo_leaves_nothing_under_a_spare_name(film, workspace, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = tree(workspace)
    film.turn(python("os.renames('film', 'sorted/film')"))
    with monkeypatch.context() as patch:
        patch.setattr(Restorer, "_put", interrupt)
        with pytest.raises(KeyboardInterrupt):
            film.command("/undo")
    assert sorted(tree(workspace)) == ["notes.txt", "sorted", "sorted/film"]
    film.command("/undo")
    assert tree(workspace) == before


@pytest.mark.parametrize("size", ["home", "many"])
def test_in_a_huge_workspace_commands_ask_and_edits_are_still_covered(session, workspace, monkeypatch, size):
    folder = Path.home() if size == "home" else workspace
    monkeypatch.setattr(survey, "MAX_ENTRIES", 3)
    plant(folder, dict.fromkeys("abcd", "old"))
    chat = session(workspace=folder)
    chat.shell("rm a")
    assert "Undo does not cover commands in this folder" in chat.asked[0].reason
    chat("save", path="a", content="new")
    chat.command("/undo")
    assert (folder / "a").read_bytes() == b"old"


def test_the_store_never_copies_itself_and_keeps_each_content_once(session, workspace, monkeypatch):
    monkeypatch.setenv("DESKHAND_HOME", str(workspace / "data"))
    plant(workspace, dict.fromkeys("abc", os.urandom(MB)))
    chat = session(approve=True)
    for name in "def":
        chat.turn(python(f"shutil.copy('a', '{name}')"), answer="allow")
    assert stored_bytes(workspace / "data") == MB
    chat.command("/undo --all")
    assert sorted(os.listdir(workspace)) == ["a", "b", "c", "data"]


def test_on_a_nearly_full_disk_it_stops_short_and_says_so(on_small_disk, model, workspace, home):
    plant(workspace, {"big": os.urandom(3 * MB), "small": "a"})
    model.script(
        call("files", operations=[{"action": "delete", "path": name} for name in ("big", "small")]), say("Ok.")
    )
    script = f"printf '[undo]\\nkeep_free_mb = 5' >{home}/config.toml; deskhand -n go; df -Pk {home}; deskhand undo -y"
    done = on_small_disk(home, script, kilobytes=9000)
    assert "Undo does not cover big (no room to keep a copy)." in done.stderr
    assert int(done.stdout.splitlines()[2].split()[3]) > 5000
    assert list(tree(workspace)) == ["small"]


def test_the_oldest_turns_are_pruned_to_keep_under_the_cap(session, configure, workspace, home):
    configure("[undo]\nstore_mb = 5")
    chat, versions = session(approve=True), []
    for _ in range(20):
        chat.turn(python("open('a', 'wb').write(os.urandom(500_000))"))
        versions.append((workspace / "a").read_bytes())
        assert stored_bytes(home) <= 5 * MB
    assert 2 < len(chat.agent.changes.turns()) < 10
    chat.command("/undo")
    assert (workspace / "a").read_bytes() == versions[-2]


@pytest.mark.parametrize("then", ["1", "open('note', 'w').close()"], ids=["looks", "writes"])
def test_a_turn_that_fills_the_store_can_still_be_undone(session, configure, workspace, then):
    configure("[undo]\nstore_mb = 10")
    plant(workspace, {name: os.urandom(1_100_000) for name in "abcd"})
    before, chat = tree(workspace), session(approve=True)
    chat.turn(python("for name in 'abcd': open(name, 'wb').write(os.urandom(10**6))"))
    chat.turn(python(then))
    assert chat.agent.changes.undo(everything=True).is_whole
    assert tree(workspace) == before


def test_turns_past_their_age_are_pruned(session, workspace, home, runtime):
    chat = session()
    chat("save", path="a", content="OLD")
    (workspace / "a").unlink()
    for path, query in (("deskhand.db", "UPDATE turns SET at = 0"), ("undo.db", "UPDATE upkeep SET at = 0")):
        with closing(sqlite3.connect(home / path)) as connection, connection:
            connection.execute(query)
    chat("save", path="b", content="x")
    assert (len(chat.agent.changes.turns()), stored_bytes(home)) == (1, 1)


def test_a_failed_checkpoint_is_said_first_and_no_older_turn_is_undone_in_its_place(deskhand, model, workspace, home):
    model.script(
        call("save", path="first", content=""), say("Ok."), call("save", path="second", content=""), say("Ok.")
    )
    deskhand("-n", "go")
    good = (home / "undo.db").read_bytes()
    (home / "undo.db").write_bytes(b"damaged" * 1000)
    assert "This step cannot be undone, as no checkpoint could be taken" in deskhand("-n", "go").stderr
    (home / "undo.db").write_bytes(good)
    assert "Some of that turn has no checkpoint" in deskhand("undo", "-y", status=1).stdout
    assert sorted(tree(workspace)) == ["first", "second"]


def test_a_copy_that_is_gone_is_never_read_as_delete(deskhand, model, workspace, home):
    plant(workspace, {"a": "old"})
    model.script(call("save", path="a", content="new"), say("Ok."))
    deskhand("-n", "go")
    (home / "undo.db").unlink()
    assert "a was left as it is: its saved copy is gone." in deskhand("undo", "-y", status=1).stdout
    assert (workspace / "a").read_bytes() == b"new"


def test_a_checkpoint_that_was_killed_is_cleared_at_the_next_start(start, deskhand, model, workspace, home):
    plant(workspace, {f"{number}.bin": os.urandom(4 * MB) for number in range(60)})
    model.script(python("1"), python("open('a', 'w').write('a')"), say("Ok."))
    process = start("-n", "-y", "go")
    wait_until(lambda: (home / "undo.db").exists() and (home / "undo.db").stat().st_size > MB)
    process.kill()
    process.wait()
    for path in workspace.iterdir():
        path.unlink()
    deskhand("-n", "-y", "go")
    assert stored_bytes(home) == 1


def test_a_step_that_was_killed_can_be_undone(start, deskhand, model, workspace):
    plant(workspace, {"a": "mine"})
    model.script(python("import time; os.remove('a'); time.sleep(500)"))
    process = start("-n", "-y", "go")
    wait_until(lambda: not (workspace / "a").exists())
    process.kill()
    process.wait()
    deskhand("undo", "-y")
    assert (workspace / "a").read_bytes() == b"mine"


def test_online_only_files_are_fetched_only_to_be_edited(session, workspace, home, monkeypatch):
    """No OneDrive runs here, so a file's date stands in for the attribute."""
    plant(workspace, {"a.txt": "online a", "b.txt": "online b"})
    for name in ("a.txt", "b.txt"):
        os.utime(workspace / name, (1000, 1000))
    for module in (disk, search):
        monkeypatch.setattr(module, "is_online_only", lambda status: status.st_mtime == 1000)
    chat = session(approve=True)
    assert chat("search", pattern="online").text.startswith("[2 online-only files were not searched")
    chat.turn(python("1"))
    assert (chat.notices, stored_bytes(home)) == (["Undo does not cover a.txt (online only), b.txt (online only)."], 0)
    chat.turn(python("os.rename('b.txt', 'c.txt')"))
    assert (chat.agent.changes.undo().is_whole, stored_bytes(home)) == (True, 0)
    chat("save", path="a.txt", content="new")
    chat.command("/undo")
    assert (workspace / "a.txt").read_bytes() == b"online a"


@pytest.mark.parametrize(
    ("mode", "attributes", "tag", "online", "link"),
    [
        (stat.S_IFREG, 0x400420, 0x9000601A, True, False),
        (stat.S_IFREG, 0x420, 0x9000601A, False, False),
        (stat.S_IFDIR, 0x400410, 0x9000E01A, False, False),
        (stat.S_IFDIR, 0x410, 0xA0000003, False, True),
    ],
    ids=["online file", "downloaded file", "OneDrive folder", "junction"],
)
def test_windows_attributes_are_told_apart(mode, attributes, tag, online, link):
    status = SimpleNamespace(st_mode=mode, st_file_attributes=attributes, st_reparse_tag=tag)
    assert (disk.is_online_only(status), disk.is_link(status)) == (online, link)


def test_a_store_from_before_undo_opens_whole(home, session):
    old = Database(home / "deskhand.db", MIGRATIONS[:1])
    with old.write() as connection:
        connection.execute("INSERT INTO conversations (id, workspace, created, updated) VALUES ('old', '.', 1, 1)")
        connection.execute("INSERT INTO branches VALUES (1, 'main', NULL)")
    old.close()
    assert not session(name="old")("save", path="a", content="").is_error
    with Runtime() as runtime:
        assert [record.id for record in runtime.conversations.newest(5)] == ["old"]
