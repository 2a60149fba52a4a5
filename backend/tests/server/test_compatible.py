"""What gptme's clients rely on, beyond the conformance suite."""

import json
import os
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

from tests.support.model import call, say, together
from tests.support.session import plant
from tests.support.things import hunk, picture, posix_only

HERE = Path(__file__).parent


def conformance(program):
    env = os.environ | {"PYTHONPATH": str(HERE.parents[2] / "scripts" / "bench")}
    command = [sys.executable, HERE / "v2_conformance.py", f"deskhand={program}"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.stdout.strip() == "29 passed, 0 failed", done.stderr


@posix_only
def test_the_conformance_suite_passes_in_full():
    conformance(shutil.which("deskhand", path=Path(sys.executable).parent))


def test_one_approved_call_gives_gptmes_events_in_its_order(server, model):
    session, events = server.create("c", "go"), server.events()
    model.script(call("save", path="a.txt", content="hi"), say("Done.", thought="Hm."))
    server("POST ~/step", session)
    pending = events.until("tool_pending")
    assert pending["tooluse"] == {"tool": "save", "args": ["a.txt"], "content": "hi"}
    assert server("GET ~")["session"]["generating"] is False
    server("POST ~/tool/confirm", {"tool_id": pending["tool_id"], "action": "edit", "content": "edited"})
    events.until("step_complete")
    events.until("step_complete")
    reply = ["generation_started", "generation_progress", "message_added", "generation_complete"]
    running = ["tool_pending", "step_complete", "tool_executing", "tool_output", "message_added", "tool_complete"]
    kinds = [kind for kind, _ in groupby(kind for kind in events.kinds() if kind != "config_changed")]
    assert kinds == [*reply, *running, *reply, "step_complete"]
    tokens = "".join(event.get("token", "") for event in events.seen)
    assert tokens == "".join(each["content"] for each in server("GET ~")["log"] if each["role"] == "assistant")
    assert (server.workspace / "a.txt").read_bytes() == b"edited"


def test_auto_confirm_counts_calls_and_never_lifts_the_workspaces_edge(server, model):
    session, events = server.create("c", "go"), server.events()
    model.script(*(call("save", path=name, content="") for name in ("1", "../2", "3")), say("Done."))
    server("POST ~/step", session | {"auto_confirm": 2})
    asked = []
    for _ in range(3):
        asked.append(not (pending := events.until("tool_pending"))["auto_confirm"])
        if asked[-1]:
            server("POST ~/tool/confirm", {"tool_id": pending["tool_id"], "action": "skip"})
    assert (asked, os.listdir(server.workspace)) == ([False, True, True], ["1"])


def test_writing_instead_of_confirming_skips_the_calls(server, model):
    session, events = server.create("c", "go"), server.events()
    model.script(together(*(call("save", path=name, content="") for name in "ab")), say("As you wish."))
    server("POST ~/step", session)
    events.until("tool_pending")
    server("POST ~", {"role": "user", "content": "never mind"})
    server("POST ~/step", session)
    events.until("generation_complete")
    assert (server.texts()[4:], os.listdir(server.workspace)) == (["never mind", "As you wish."], [])


@pytest.mark.parametrize("line", ["PATCH ~/messages/0?truncate=1", "DELETE ~/messages/1", "POST ~/rerun"])
def test_history_can_be_changed_instead_of_confirming(server, model, line):
    session, events = server.create("c", "go"), server.events()
    model.script(call("save", path="a", content=""), call("save", path="b", content=""))
    server("POST ~/step", session)
    events.until("tool_pending")
    server("DELETE ~/messages/99", None, 404)
    assert server("GET ~/messages")["run"]["state"] == "waiting"
    server(line, session)
    if "rerun" not in line:
        assert server.texts() == ["go"]
        server("POST ~/step", session)
    assert events.until("tool_pending")["tooluse"]["args"] == ["a" if "rerun" in line else "b"]


def test_a_steps_options_reach_the_model(server, model):
    session, events = server.create("c", "go", tools=["read", "vision"], system_prompt="Be terse."), server.events()
    model.script(say("Ok."))
    server("POST ~/step", session | {"model": "local/other", "temperature": 0.2, "top_p": 0.5, "max_tokens": 77})
    events.until("step_complete")
    (request,) = model.requests
    assert [request.body[key] for key in ("model", "temperature", "top_p", "max_tokens")] == ["other", 0.2, 0.5, 77]
    assert (request.tool_names, request.system.startswith("Be terse.")) == (["read"], True)
    assert server("GET ~/config")["chat"]["model"] == "local/other"


@pytest.mark.parametrize(
    ("asking", "kind", "answer", "result"),
    [
        ({"options": ["a", "b"]}, "choice", {"value": "b"}, "answer: b"),
        ({"fields": [{"name": "x"}, {"name": "y"}]}, "form", {"value": '{"x": 1, "y": "2"}'}, "x: 1\ny: 2"),
        ({}, "text", {"action": "decline"}, "The user chose not to answer."),
    ],
)
def test_a_question_is_an_elicitation(server, model, asking, kind, answer, result):
    session, events = server.create("c", "go"), server.events()
    model.script(call("ask", question="Which?", **asking), say("Ok."))
    server("POST ~/step", session)
    pending = events.until("elicit_pending")
    assert (pending["elicit_type"], pending["prompt"]) == (kind, "Which?")
    assert server.events().until("elicit_pending")["elicit_id"] == pending["elicit_id"]
    server("POST ~/elicit/respond", {"elicit_id": pending["elicit_id"], "action": "accept", **answer})
    events.until("generation_complete")
    assert model.requests[-1].tool_results == [result]


def test_rerun_runs_the_last_calls_again(server, model):
    plant(server.workspace, {"log": ""})
    reply = 'Ok.\n@append(call_1): {"path": "log", "content": "line\\n"}'
    session, events = server.create("c", "go", reply), server.events()
    model.script(say("Done."))
    assert server("POST ~/rerun", session)["tool_ids"] == ["call_1"]
    server("POST ~/tool/confirm", {"tool_id": events.until("tool_pending")["tool_id"], "action": "confirm"})
    events.until("generation_complete")
    assert ((server.workspace / "log").read_bytes(), server.texts()[-2:]) == (b"line\n", ["Appended to log.", "Done."])
    assert "no calls" in server("POST ~/rerun", session, 400)


def test_messages_are_paged_and_an_edit_keeps_what_follows(server):
    server.create("c", *map(str, range(7)))
    events, pages, before = server.events(), [], ""
    while before is not None:
        page = server(f"GET ~?limit=3&before={before}")
        pages.append("".join(each["content"] for each in page["log"]))
        before = page["before"]
    assert pages == ["456", "123", "0"]
    assert server("PATCH ~/messages/2", {"content": "x"})["log"] == events.until("conversation_edited")["log"]
    server("POST ~", {"role": "user", "content": "aside", "branch": "main-edit-0"})
    assert "".join(server.texts()) == "01x3456"
    server("PUT ~/branch", {"branch": "main-edit-0"})
    assert "".join(server.texts()) == "0123456aside"
    server("PATCH ~/messages/1", {"content": "x"}, 400)
    server("DELETE ~/messages/99", None, 404)
    server("POST ~", {"role": "user", "content": "x", "branch": "none"}, 404)


def test_a_slash_command_is_carried_out_and_not_sent(server, model):
    session, events = server.create("c", "hi"), server.events()
    assert server("POST ~", {"role": "user", "content": "/rename Taxes"})["command"] is True
    assert events.until("config_changed")["config"]["chat"]["name"] == "Taxes"
    model.script(say("Ok."))
    server("POST ~/step", session)
    events.until("step_complete")
    assert (server.texts()[1], "Taxes" in model.requests[0].text) == ("Renamed to Taxes.", False)


def test_uploads_go_to_the_model_and_its_tools_can_read_them(server, model):
    session, events = server.create(), server.events()
    sent = [("file", ("a.txt", b"FIRST")), ("file", (r"..\a.txt", b"SECOND")), ("more", ("nul.png", picture()))]
    paths = [
        each["path"] for each in server("POST ~/workspace/upload", files=[*sent, ("f", ("b.xlsx", b"PK\0\0"))])["files"]
    ]
    assert paths == ["attachments/a.txt", "attachments/a (2).txt", "attachments/_nul.png", "attachments/b.xlsx"]
    server("POST ~", {"role": "user", "content": "look", "files": paths[1:]})

    def read_the_sheet(request):
        path = json.loads(f'"{request.text.partition(" bytes, at ")[2].partition(".)")[0]}"')
        return call("ipython", code=f"open({path!r}, 'rb').read(2)")

    model.script(read_the_sheet, say("Ok."))
    server("POST ~/step", session | {"auto_confirm": True})
    assert events.until("tool_output")["output"].strip() == "b'PK'"
    assert ("SECOND" in model.requests[0].text, len(model.requests[0].images)) == (True, 1)
    assert {key: server("GET ~")["log"][0][key] for key in ("content", "files")} == {
        "content": "look",
        "files": paths[1:],
    }
    blob = server("GET ~/messages")["messages"][0]["parts"][2]["blob"]
    assert server(f"GET /images/{blob}").headers["Content-Type"] == "image/png"


def test_the_servers_tool_list_is_a_limit(serve, model):
    server = serve("--tools", "read,search")
    assert "does not allow: shell" in server("PUT ~", {"config": {"chat": {"tools": ["shell"]}}}, 403)
    server.create()
    socket = server.socket()
    model.script(say("Ok."))
    server("POST ~/messages", {"text": "go"})
    socket.until("run_ended")
    assert model.requests[0].tool_names == [
        each["name"] for each in server("GET /tools")["tools"] if each["is_available"]
    ]
    assert model.requests[0].tool_names == ["read", "search"]


@pytest.mark.parametrize("form", ["tool", "markdown", "xml"])
def test_artifacts_in_every_tool_format_include_what_commands_made(server, model, form):
    plant(server.workspace, {"a.txt": "one\n"})
    patch, code = hunk("one", "two"), "open('table.csv', 'w').write('x')"
    replies = {
        "tool": [call("patch", path="a.txt", patch=patch), call("ipython", code=code)],
        "markdown": [say(f"```patch a.txt\n{patch}\n```"), say(f"```ipython\n{code}\n```")],
        "xml": [
            say(f"<tool-use>\n<{tag}>\n{body}\n</{tag.split()[0]}>\n</tool-use>")
            for tag, body in (('patch path="a.txt"', patch), ("ipython", code))
        ],
    }
    session, socket = server.create("c", "go", tool_format=form), server.socket()
    model.script(*replies[form], say("Done."))
    server("POST ~/step", session | {"auto_confirm": True})
    socket.until("run_ended")
    found = {each["title"]: each for each in server("GET ~/artifacts")["artifacts"]}
    assert {title: (each["kind"], each["provenance"]) for title, each in found.items()} == {
        "a.txt": ("other", {"message_index": 1, "tool": "patch"}),
        "table.csv": ("dataset", {"message_index": 3, "tool": "ipython"}),
    }
    assert found["a.txt"]["diff"].endswith("-one\n+two")
    plant(server.workspace, {"table.csv": "longer"})
    assert server(f"GET ~/artifacts/{found['table.csv']['id']}")["size"] == 6


def test_a_conversation_without_a_folder_gets_one_that_its_commands_can_write(server, model):
    session, socket = server("PUT ~", {"messages": [{"role": "user", "content": "go"}]}), server.socket()
    model.script(call("ipython", code="open('a.txt', 'w').write('made')"), say("Done."))
    server("POST ~/step", session | {"auto_confirm": True})
    socket.until("run_ended")
    assert server("GET ~/workspace/a.txt/preview")["content"] == "made"


def test_folders_are_paged_and_previews_know_each_kind(server):
    files = {
        "b.txt": "é".encode("utf-16"),
        "A.bin": b"\0\1\2",
        "z/x.png": picture(),
        ".hidden": "",
        "big.log": "x" * 2_000_000,
    }
    plant(server.workspace, files)
    server.create()
    first = server("GET ~/workspace?paginated=1&limit=2")
    second = server(f"GET ~/workspace?limit=2&cursor={first['next_cursor']}")
    assert [each["name"] for each in first["entries"] + second["entries"]] == ["z", "A.bin", "b.txt", "big.log"]
    assert (second["next_cursor"], len(server("GET ~/workspace?show_hidden=true"))) == (None, 5)
    assert server("GET ~/workspace/b.txt/preview") == {"type": "text", "content": "é", "truncated": False}
    assert server("GET ~/workspace/big.log/preview")["truncated"] is True
    assert server("GET ~/workspace/A.bin/preview")["metadata"]["size"] == 3
    for name in ("z/x.png", "z%2Fx.png"):
        assert server(f"GET ~/workspace/{name}/preview").content == picture()


def test_a_message_that_a_stopped_run_never_read_keeps_its_place(server, model):
    session, events = server.create("c", "go"), server.events()
    model.script(say("Half of it", after=3, stall=True))
    server("POST ~/step", session)
    events.until("generation_progress")
    server("POST ~", {"role": "user", "content": "first"})
    server("POST ~/step", session)
    server("POST ~/interrupt", session)
    server("POST ~", {"role": "user", "content": "second"})
    assert server.texts()[2:] == ["first", "second"]


def test_a_run_can_be_renamed_by_sending_the_whole_config_back(server, model):
    model.script(say("Half of it", after=3, stall=True))
    server("POST ~/step", server.create("c", "go"))
    chat = server("GET ~/config")["chat"] | {"name": "Taxes"}
    assert server("PATCH ~/config", {"chat": chat})["config"]["chat"] == chat
    server("PATCH ~/config", {"chat": chat | {"tools": ["read"]}}, 409)


def test_a_fork_keeps_the_attachments(server):
    server.create()
    (sent,) = server("POST ~/workspace/upload", files=[("file", ("a.txt", b"kept"))])["files"]
    server("POST ~", {"role": "user", "content": "look", "files": [sent["path"]]})
    server("POST ~/messages", {"text": "/fork d"})
    forks = ["d", server("POST ~/fork")["conversation_id"]]
    server("DELETE ~")
    assert [server(f"GET /conversations/{fork}/files/{sent['path']}").text for fork in forks] == ["kept", "kept"]


def test_an_upload_too_large_for_a_message_goes_by_its_path(server, home):
    server.create()
    (sent,) = server("POST ~/workspace/upload", files=[("file", ("big.csv", b"1,2\n" * 3_000_000))])["files"]
    server("POST ~", {"role": "user", "content": "sum it", "files": [sent["path"]]})
    (path,) = home.glob("attachments/*/big.csv")
    assert server("GET ~/messages")["messages"][0]["parts"][1]["text"] == f"(A file of 12,000,000 bytes, at {path}.)"


def test_a_run_that_reaches_a_limit_says_so(serve, model, configure):
    configure("max_steps = 1")
    server = serve()
    session, events = server.create("c", "go"), server.events()
    model.script(call("read", path="."))
    server("POST ~/step", session)
    assert events.until("error")["error"] == "The run stopped at its limit, max_steps."


def test_a_conversation_that_has_not_run_follows_the_default_model(server, model):
    session, events = server.create("c", "go"), server.events()
    assert server("POST ~/messages", {"text": "/model"})["notices"] == ["The model is local/scripted."]
    server("POST /user/default-model", {"model": "local/other"})
    assert server("GET ~/config")["chat"]["model"] == "local/other"
    model.script(say("Ok."))
    server("POST ~/step", session)
    events.until("step_complete")
    assert model.requests[0].body["model"] == "other"


def test_a_late_client_is_not_asked_about_a_call_that_is_running(server, model):
    session, events = server.create("c", "go"), server.events()
    model.script(call("ipython", code="import time; print('up', flush=True); time.sleep(60)"))
    server("POST ~/step", session)
    server("POST ~/tool/confirm", {"tool_id": events.until("tool_pending")["tool_id"], "action": "confirm"})
    events.until("tool_output")
    assert server.events().until("tool_pending")["auto_confirm"] is True


def test_an_edit_neither_doubles_a_file_nor_blanks_a_message(server, model):
    plant(server.workspace, {"a.txt": "hi"})
    model.script(say("Ok."))
    server.create("c", "first", "reply")
    socket = server.socket()
    server("POST ~/messages", {"text": "look", "files": ["a.txt"]})
    socket.until("run_ended")
    edited = server.texts()[2].replace("look", "see")
    assert server("PATCH ~/messages/2", {"content": edited})["log"][2]["content"] == edited
    assert "empty" in server("PATCH ~/messages/0", {"content": " "}, 400)


def test_a_timestamp_at_the_calendars_edge_is_bad_input(server):
    server.create()
    assert "timestamp" in server("POST ~", {"role": "user", "content": "x", "timestamp": "0001-01-01T00:00:00"}, 400)
