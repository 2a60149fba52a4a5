import json
import shutil
from pathlib import Path

import pytest

from deskhand.runtime.transfer import export_text, import_gptme
from tests.support.model import say

SAMPLES = Path(__file__).parent.parent / "data" / "gptme-logs"


@pytest.fixture
def logs(tmp_path):
    return shutil.copytree(SAMPLES, tmp_path / "gptme" / "logs")


def essentials(text):
    keys = ("role", "content", "call_id", "hide", "pinned", "metadata")
    return [{key: json.loads(line).get(key) for key in keys} for line in text.splitlines()]


def line(role, content):
    return json.dumps({"role": role, "content": content, "timestamp": "2026-12-01T10:00:00"}).encode() + b"\n"


def test_ids_and_branches_are_kept_and_export_gives_back_the_same_log(deskhand, runtime, logs):
    assert "2 imported" in deskhand("import", "gptme", logs.parent).stdout
    for path in logs.rglob("*.jsonl"):
        record = runtime.conversations.get(path.relative_to(logs).parts[0])
        exported = export_text(runtime, record, "jsonl", path.stem.replace("conversation", "main"))
        assert essentials(exported) == essentials(path.read_text(encoding="utf-8"))


def test_repeating_adds_only_what_is_new(runtime, logs):
    import_gptme(runtime, logs)
    length, totals = runtime.conversations.get("native-calls").length, runtime.ledger.by_model()
    assert import_gptme(runtime, logs).unchanged == 2
    with (logs / "native-calls" / "conversation.jsonl").open("ab") as log:
        log.write(line("user", "later"))
    assert import_gptme(runtime, logs).updated == 1
    assert (runtime.conversations.get("native-calls").length, runtime.ledger.by_model()) == (length + 1, totals)


@pytest.mark.parametrize("name", ["native-calls", "markdown-calls"])
def test_an_imported_conversation_goes_on_and_a_later_import_never_moves_it(runtime, open_agent, model, logs, name):
    import_gptme(runtime, logs)
    model.script(say("Ours."))
    agent = open_agent(name=name, model="local", tool_format="tool")
    agent.ask("go on")
    assert model.requests[0].tool_results
    assert model.requests[0].roles.count("system") == 1
    with (logs / name / "conversation.jsonl").open("ab") as log:
        log.write(line("user", "theirs"))
    import_gptme(runtime, logs)
    assert agent.messages[-1].text == "Ours."
    assert runtime.conversations.messages(agent.chat.record, "main-gptme-0")[-1].text == "theirs"


def test_a_damaged_line_is_skipped_and_reported(deskhand, runtime, tmp_path):
    log = tmp_path / "torn" / "conversation.jsonl"
    log.parent.mkdir()
    damage = b'{"role": "user", "cont\n' + b"\0" * 40 + b'\n{"role": "king", "content": ""}\n'
    log.write_bytes(b"\xef\xbb\xbf" + line("user", "one") + damage + line("assistant", "two \ud83d"))
    report = deskhand("import", "gptme", log.parent).stderr
    assert [f"line {number}: skipped" in report for number in range(1, 6)] == [False, True, True, True, False]
    assert [m.text for m in runtime.conversations.messages(runtime.conversations.get("torn"))] == ["one", "two \ufffd"]


def test_a_conversation_of_our_own_with_the_same_id_is_left_alone(runtime, logs, workspace):
    runtime.conversations.create("native-calls", workspace, {})
    report = import_gptme(runtime, logs)
    assert (report.added, runtime.conversations.get("native-calls").length) == (1, 0)
    assert "of its own with this id" in report.problems[0]


def test_a_folder_without_logs_is_named(deskhand, workspace):
    assert "holds no gptme conversations" in deskhand("import", "gptme", workspace, status=2).stderr
