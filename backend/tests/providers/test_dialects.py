"""Servers that nearly follow a protocol, and what each of them refuses."""

import base64
import io
import re

import pytest
from PIL import Image

from tests.support.model import Call, Refusal, Reply, call, say, together
from tests.support.streams import delta, sse
from tests.support.things import notices, picture, results

pytestmark = pytest.mark.usefixtures("vendors")


def test_a_call_id_that_a_vendor_refuses_is_mapped_alike_in_call_and_result(open_agent, model):
    model.script(Reply(calls=(Call("read", '{"path": "."}', "functions.shell:0"),)), *[say("Fine.")] * 3)
    agent = open_agent(model="moonshot")
    for name in ("moonshot", "anthropic", "mistral"):
        agent.switch_model(name)
        agent.ask("go")
    _, calling, answering, *_ = model.requests[-2].messages
    assert re.fullmatch(r"[\w-]+", calling["content"][0]["id"])
    assert calling["content"][0]["id"] == answering["content"][0]["tool_use_id"]
    _, _, calling, answering, *_ = model.requests[-1].messages
    assert re.fullmatch(r"[A-Za-z0-9]{9}", calling["tool_calls"][0]["id"])
    assert calling["tool_calls"][0]["id"] == answering["tool_call_id"]


@pytest.mark.parametrize("name", ["mistral", "llamacpp/any"])
def test_strict_templates_get_an_assistant_turn_between_a_result_and_the_user(open_agent, model, name):
    agent = open_agent(model=name)
    model.script(lambda request: agent.send("use blue") or call("read", path="."), say("Blue."))
    agent.ask("paint")
    assert model.requests[1].roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def piece(name=None, arguments=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


@pytest.mark.parametrize(
    "frames",
    [
        [piece("read", '{"path": "."}', index=0, id="a"), piece("search", "", index=0, id="b")],
        [piece("read", '{"path":'), piece(None, ' "."}'), piece("search", "")],
        [piece("read", '{"path": "."}', index=0, id=""), piece("search", "{}", index=1, id="")],
        [piece("read", '{"path": "."}', index=0, id="same"), piece("search", "{}", index=1, id="same")],
        [piece(None, '{"path": "."}', index=0, id="a"), piece(None, "", index=1, id="b"),
         piece("read", index=0), piece("search", index=1)],
    ],
    ids=["one index", "no index", "empty ids", "one id", "late names"],
)  # fmt: skip
def test_oddly_streamed_calls_become_two_whole_ones(open_agent, model, frames):
    model.script(say("", frames=[*frames, delta("tool_calls")]), say("Done."))
    agent = open_agent()
    assert not any(result.is_error for result in results(agent.run("go")))
    first, second = agent.messages[1].calls
    assert [(each.name, each.arguments) for each in (first, second)] == [("read", '{"path": "."}'), ("search", "{}")]
    assert first.id
    assert second.id not in ("", first.id)


def test_comment_lines_and_empty_choices_are_skipped(open_agent, model):
    model.script(
        say("", frames=[b": PROCESSING\n\n", sse({"choices": []}), delta("stop", content="Hi."), sse("[DONE]")])
    )
    assert open_agent().ask("hi") == "Hi."
    assert len(model.requests) == 1


def test_an_openai_reasoning_model_gets_max_completion_tokens_and_no_temperature(open_agent, model, monkeypatch):
    monkeypatch.setenv("DESKHAND_TEMPERATURE", "0.2")
    model.otherwise = say("Hi.")
    for name in ("azure/o3", "local/gpt-5.5", "openai", "groq"):
        open_agent(model=name).ask("hi")
    options = {"max_completion_tokens", "max_output_tokens", "max_tokens", "temperature"}
    assert [options & request.body.keys() for request in model.requests] == [
        {"max_completion_tokens"},
        {"max_completion_tokens"},
        {"max_output_tokens"},
        {"max_tokens", "temperature"},
    ]


def test_ollama_gets_a_num_ctx_that_fits_and_the_budget_follows_it(open_agent, model):
    model.pages["/api/show"] = {"model_info": {"qwen3.context_length": 20_000}, "capabilities": ["completion", "tools"]}
    model.script(say("Read."))
    agent = open_agent(model="ollama/qwen3")
    agent.ask("word" * 10_000)
    options = model.requests[0].body["options"]
    assert options["num_ctx"] == agent.context()[1] == 20_000
    assert 10_000 + options["num_predict"] <= 20_000


def test_an_ollama_model_without_native_calls_gets_them_as_text(open_agent, model, workspace):
    model.pages["/api/show"] = {"capabilities": ["completion"]}
    model.script(say("```save a.txt\nhi\n```"), say("Saved."))
    open_agent(model="ollama/tiny").ask("save")
    assert "tools" not in model.requests[0].body
    assert (workspace / "a.txt").read_bytes() == b"hi\n"


def test_images_are_shrunk_typed_by_their_bytes_and_sent_after_all_results(open_agent, model, workspace):
    (workspace / "wide.png").write_bytes(picture((9000, 300)))
    (workspace / "noise.png").write_bytes(picture((1900, 1900), noisy=True))
    (workspace / "liar.png").write_bytes(picture(form="JPEG"))
    model.script(together(*(call("read", path=f"{name}.png") for name in ("wide", "noise", "liar"))), say("Seen."))
    open_agent(model="azure/gpt-4o").ask("look")
    assert model.requests[1].roles[-4:] == ["tool", "tool", "tool", "user"]
    wide, noise, liar = model.requests[1].images
    assert Image.open(io.BytesIO(base64.b64decode(wide.partition(",")[2]))).width < 2000
    assert len(noise) < 5_000_000
    assert liar.startswith("data:image/jpeg;")


def test_a_model_without_vision_gets_a_note_and_a_setting_overrides(open_agent, model, workspace, configure):
    (workspace / "dot.png").write_bytes(picture())
    configure('[models."local/blind"]\nvision = false\n[models."azure/o1-mini"]\nvision = true')
    model.otherwise = say("Fine.")
    for name in ("azure/o3-mini", "local/blind", "local/unknown", "azure/o1-mini"):
        open_agent(model=name).ask("look", ["dot.png"])
    assert [len(request.images) for request in model.requests] == [0, 0, 1, 1]
    assert "[Image dot.png is not shown: this model cannot see images.]" in model.requests[0].text


def test_an_old_image_that_a_400_blames_is_left_out_from_then_on_but_stays_stored(open_agent, model, workspace):
    (workspace / "dot.png").write_bytes(picture())
    model.script(say("One."), Refusal(400, "Could not process image"), say("Two."), say("Three."))
    agent = open_agent()
    agent.ask("look", ["dot.png"])
    assert "without an image" in notices(agent.run("and this", ["dot.png"]))[0]
    agent.ask("more")
    assert [len(request.images) for request in model.requests] == [1, 2, 1, 1]
    assert len(agent.messages[0].images) == 1
