import codecs
import os
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.system.encoding import TextFile
from tests.support.model import call, say
from tests.support.things import hold_exclusively, hunk, posix_only, windows_only

FORMS = {
    "utf-8": lambda text: text.encode(),
    "utf-8 with a BOM and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big-endian without a BOM": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
}


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("form", FORMS)
def test_every_edit_keeps_the_encoding_bom_and_line_endings(use, workspace, form):
    notes = workspace / "notes.txt"
    notes.write_bytes(FORMS[form]("café\nmilk\n"))
    assert use("read", path="notes.txt").text.split("\n")[:2] == ["café", "milk"]
    use("save", path="notes.txt", content="café\nrice\ntea\n")
    use("append", path="notes.txt", content="crème\n")
    use("patch", path="notes.txt", patch=hunk("rice\ntea", "5 € rice\ntea"))
    anchor = use("read", path="notes.txt", anchors=True).text.split("\n")[2]
    use("patch_anchored", path="notes.txt", edits=[{"start": anchor, "text": "thé"}])
    assert notes.read_bytes() == FORMS[form]("café\n5 € rice\nthé\ncrème\n")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "これは日本語のテキストです。明日は会議があります。"),
        ("gb18030", "这是一个中文文本文件。明天我们有一个会议。"),
        ("cp1251", "Это текст на русском языке. Завтра будет встреча."),
        ("cp1251", "Привет"),
    ],
)
def test_a_legacy_script_is_read_and_kept(use, workspace, encoding, text):
    (workspace / "a.txt").write_bytes(f"{text}\n".encode(encoding))
    assert use("read", path="a.txt").text == f"{text}\n[The file is not UTF-8. It was read as {encoding}, a guess.]"
    use("append", path="a.txt", content=text[:5])
    assert (workspace / "a.txt").read_bytes() == f"{text}\n{text[:5]}".encode(encoding)


@pytest.mark.parametrize("bom", [b"", codecs.BOM_UTF8])
def test_utf8_with_a_stray_byte_stays_utf8_and_every_edit_keeps_the_byte(use, workspace, bom):
    file = workspace / "a.txt"
    file.write_bytes(bom + "Grüße aus Köln\n".encode() + b"caf\xe9 at 9\n")
    *text, note = use("read", path="a.txt").text.split("\n")
    assert text == ["Grüße aus Köln", "caf⟦E9⟧ at 9"]
    assert "not valid UTF-8" in note
    assert use("search", pattern="Köln").text == "a.txt:1:Grüße aus Köln"
    use("save", path="a.txt", content=f"{text[1]}\n{text[0]}\n")
    use("patch", path="a.txt", patch=hunk("at 9", "at 10"))
    use("append", path="a.txt", content="schön\n")
    assert file.read_bytes() == bom + b"caf\xe9 at 10\n" + "Grüße aus Köln\nschön\n".encode()


@given(st.lists(st.sampled_from([b"a", b"\r\n", b"\n", b"\r", b"\xe9", b"\xc3\xa9", b"\x81", b"\t"])).map(b"".join))
def test_text_that_is_not_changed_comes_back_byte_for_byte(data):
    file = TextFile.decode(data)
    assert file.encode(file.text) == data


def test_mixed_line_endings_stay_as_they_are(use, workspace):
    (workspace / "a.txt").write_bytes(b"one\r\ntwo\nthree\r\nfour\r\n")
    use("patch", path="a.txt", patch=hunk("three", "3"))
    assert (workspace / "a.txt").read_bytes() == b"one\r\ntwo\n3\r\nfour\r\n"


def test_a_character_that_the_encoding_lacks_changes_nothing(use, workspace):
    (workspace / "a.txt").write_bytes(b"caf\xe9\n")
    assert "cp1252, which has no '世'" in use("append", path="a.txt", content="世").text
    assert (workspace / "a.txt").read_bytes() == b"caf\xe9\n"


@posix_only
def test_an_edit_keeps_the_mode_and_goes_through_a_link(use, workspace):
    (workspace / "run.sh").write_bytes(b"old\n")
    (workspace / "run.sh").chmod(0o750)
    (workspace / "link").symlink_to("run.sh")
    use("patch", path="link", patch=hunk("old", "new"))
    assert (workspace / "link").is_symlink()
    assert ((workspace / "run.sh").read_bytes(), (workspace / "run.sh").stat().st_mode & 0o777) == (b"new\n", 0o750)


@pytest.mark.parametrize(
    ("before", "patch", "after"),
    [
        ("Title\n=======\ntext\n", hunk("Title\n=======\ntext", "Name\n=======\nwords"), "Name\n=======\nwords\n"),
        ("Title\n=======\ntext\n", hunk("Title\n=======", "Name\n======="), "Name\n=======\ntext\n"),
        ("intro\n", hunk("intro", "Title\n=======\nintro"), "Title\n=======\nintro\n"),
        ("a\nb\nc\n", "<<<<<<< ORIGINAL\nb\n=======\n>>>>>>> UPDATED", "a\nc\n"),
        ("a\nb\nc", hunk("a", "1") + "\n" + hunk("c", "3"), "1\nb\n3"),
        ("x = price * 2\n", hunk("price", "cost"), "x = cost * 2\n"),
        ("prices\n" * 30 + "f(price)\n", hunk("price", "cost"), "prices\n" * 30 + "f(cost)\n"),
        ("明天有会议。\n", hunk("明天", "今天"), "今天有会议。\n"),
    ],
)
def test_a_patch_applies(use, workspace, before, patch, after):
    (workspace / "a.md").write_bytes(before.encode())
    assert use("patch", path="a.md", patch=patch).text == "Patched a.md."
    assert (workspace / "a.md").read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("before", "patch", "cause"),
    [
        ("a\nb\n", hunk("a", "b\n======="), "which is the divider"),
        ("A\nA\n=======\nB\n", hunk("A\n=======\nC", "D\n=======\nE"), "which is the divider"),
        ("a\n", "<<<<<<< ORIGINAL\na\n=======\nb", "malformed"),
        ("if a:\n\tgo()\n", hunk("if a:\n    go()", "pass"), "from line 1:\nif a:\n\tgo()"),
        ("x\nsay “hi”\n", hunk('say "hi"', "pass"), "from line 2:\nsay “hi”"),
        ("a\nb\na\n", hunk("a", "c"), "occurs at lines 1, 3"),
        ("a\nb\n", hunk("a", "1") + "\n" + hunk("z", "2"), "Block 2 of 2"),
        ("timeout = 100\n", hunk("timeout = 10", "timeout = 30"), "from line 1:\ntimeout = 100"),
        ("timeout = 10.5\n", hunk("timeout = 10", "timeout = 30"), "from line 1:\ntimeout = 10.5"),
        ("max_count = 1\n", hunk("count = 1", "count = 5"), "from line 1:\nmax_count = 1"),
        ("max-width: 1px\n", hunk("width: 1px", "width: 5px"), "from line 1:\nmax-width: 1px"),
    ],
)
def test_a_doubtful_patch_is_refused_whole(use, workspace, before, patch, cause):
    (workspace / "a.py").write_bytes(before.encode())
    assert cause in use("patch", path="a.py", patch=patch).text
    assert (workspace / "a.py").read_bytes() == before.encode()


def test_patch_many_changes_all_or_none(use, workspace):
    for name in "ab":
        (workspace / name).write_bytes(b"old\n")
    good = {"path": "a", "patch": hunk("old", "new")}
    assert use("patch_many", patches=[good, {"path": "b", "patch": hunk("absent", "new")}]).is_error
    assert (workspace / "a").read_bytes() == b"old\n"
    assert use("patch_many", patches=[good, good | {"path": "b"}]).text == "Patched a, b."
    assert (workspace / "a").read_bytes() == (workspace / "b").read_bytes() == b"new\n"


def test_anchors_follow_a_moved_line_and_one_stale_anchor_rejects_all(use, workspace):
    file = workspace / "a.txt"
    file.write_bytes(b"a\nb\nc\nd\ne\nf\n")
    anchors = [line.partition("|")[0] for line in use("read", path="a.txt", anchors=True).text.split("\n")]
    file.write_bytes(b"top\na\nb\nc\nd\ne\nF\n")
    edits = [{"start": anchors[1], "end": anchors[2], "text": "B"}, {"start": anchors[5], "text": "G"}]
    assert "is stale" in use("patch_anchored", path="a.txt", edits=edits).text
    assert file.read_bytes() == b"top\na\nb\nc\nd\ne\nF\n"
    use("patch_anchored", path="a.txt", edits=edits[:1])
    assert file.read_bytes() == b"top\na\nB\nd\ne\nF\n"


@pytest.mark.parametrize(
    "elision",
    [
        "… rest unchanged",
        "# ... existing code ...",
        "// rest of the file is the same",
        "    # existing code here",
        "<!-- other sections as before -->",
        "    pass  # keep the original logic",
        "# ...",
        "# ... existing code ...\n" + "more = 3\n" * 60,
    ],
    ids=lambda text: text[:30],
)
def test_save_refuses_to_swap_content_for_a_placeholder(use, workspace, elision):
    (workspace / "a.py").write_bytes(b"real = 1\n" * 50)
    assert "Use patch" in use("save", path="a.py", content=f"real = 2\n{elision}\n").text
    assert (workspace / "a.py").read_bytes() == b"real = 1\n" * 50


@pytest.mark.parametrize(
    "content",
    [
        'print("Loading remaining items...")\n',
        "const all = {\n  ...rest,\n};\n",
        "real = 1\n" * 40 + "# Wait for the remaining jobs...\n",
    ],
    ids=["a string", "a spread", "a comment"],
)
def test_save_takes_a_real_rewrite_that_is_shorter(use, workspace, content):
    (workspace / "a.py").write_bytes(b"real = 1\n" * 50)
    assert use("save", path="a.py", content=content).text == "Saved a.py."


def test_save_refuses_after_the_users_edit_but_not_after_a_touch(use, workspace):
    file = workspace / "a.txt"
    file.write_bytes(b"one")
    use("read", path="a.txt")
    os.utime(file, (1, 1))
    assert not use("save", path="a.txt", content="two").is_error
    file.write_bytes(b"own")
    assert "changed since you read it" in use("save", path="a.txt", content="three").text
    assert file.read_bytes() == b"own"


def test_morph_merges_with_the_fast_apply_model(open_agent, model, workspace, configure):
    configure('morph_model = "local/fast"')
    (workspace / "a.py").write_bytes(b"a = 1\r\nb = 2\r\n")
    step = call("morph", path="a.py", edit="// ... existing code ...\nb = 3")
    model.script(step, say("a = 1\nb =", cut_off=True), step, say("a = 1\nb = 3"), say("Merged."))
    open_agent().ask("go")
    assert model.requests[1].body["model"] == "fast"
    assert "<code>a = 1\nb = 2\n</code>" in model.requests[1].messages[0]["content"]
    assert "cut off, so nothing was changed" in model.requests[2].tool_results[0]
    assert (workspace / "a.py").read_bytes() == b"a = 1\r\nb = 3\r\n"


def test_on_a_full_disk_an_edit_leaves_the_file_and_names_the_cause(on_small_disk, model, workspace):
    model.script(call("append", path="a.txt", content="x" * 200_000), say("Full."))
    after = on_small_disk(workspace, "echo kept > a.txt; deskhand -n go >&2; ls -A; cat a.txt")
    assert "Nothing was changed" in model.requests[1].tool_results[0]
    assert "No space left on device" in model.requests[1].tool_results[0]
    assert after.stdout == "a.txt\nkept\n"


@windows_only
def test_a_locked_file_is_retried_briefly_and_then_the_lock_is_named(use, workspace):
    file = workspace / "a.txt"
    file.write_bytes(b"old")
    hold = [sys.executable, "-c", "f = open('a.txt'); print(flush=True); input()"]
    with subprocess.Popen(hold, cwd=workspace, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        assert "Locked by another program" in use("save", path="a.txt", content="new").text
        assert (names(workspace), file.read_bytes()) == (["a.txt"], b"old")
        threading.Timer(0.3, holder.kill).start()
        assert use("save", path="a.txt", content="new").text == "Saved a.txt."


@windows_only
def test_a_file_that_is_locked_against_reading_too_is_named_as_locked(use, workspace):
    (file := workspace / "a.txt").write_bytes(b"old")
    use("read", path="a.txt")
    let_go = hold_exclusively(file)
    try:
        for result in (use("read", path="a.txt"), use("save", path="a.txt", content="new")):
            assert "Locked by another program" in result.text
    finally:
        let_go()
    assert file.read_bytes() == b"old"


@windows_only
@pytest.mark.parametrize("name", ["nul", "sub/COM1.txt", "a.txt:stream", "dot."])
def test_a_name_that_windows_reserves_is_refused(use, workspace, name):
    assert "Windows does not allow" in use("save", path=name, content="x").text
    assert names(workspace) == []
