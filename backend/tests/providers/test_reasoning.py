"""Reasoning and signatures go back exactly as each provider needs, and to no other."""

from dataclasses import replace

import pytest

from deskhand import ReasoningDelta, TextDelta
from tests.support.model import Refusal, call, say
from tests.support.streams import delta, sse
from tests.support.things import notices

pytestmark = pytest.mark.usefixtures("vendors")
CLAUDE, GPT = "anthropic/claude-sonnet-5-5", "openai/gpt-6.2-sol"


def thinking(**more):
    return replace(call("read", path="."), thought="Let me look.", signature="SIGNATURE", **more)


def test_anthropic_gets_signed_and_redacted_thinking_back_in_order_after_a_restart(open_agent, model):
    step = thinking(redacted="SEALED", text="Looking.")
    model.script(step, say("Empty."), say("Yes."))
    with open_agent(name="c", model=CLAUDE) as agent:
        agent.ask("look")
    open_agent(name="c").ask("sure?")
    for request in model.requests[1:]:
        assert request.messages[1]["content"] == [
            {"type": "thinking", "thinking": "Let me look.", "signature": "SIGNATURE"},
            {"type": "redacted_thinking", "data": "SEALED"},
            {"type": "text", "text": "Looking."},
            {"type": "tool_use", "id": step.calls[0].id, "name": "read", "input": {"path": "."}},
        ]
    assert model.requests[0].body["thinking"]["type"] == "adaptive"


def test_bedrock_gets_signed_and_redacted_thinking_back(open_agent, model):
    model.script(thinking(redacted="SEALED"), say("Empty."))
    open_agent(model="bedrock").ask("look")
    assert model.requests[1].messages[1]["content"][:2] == [
        {"reasoningContent": {"reasoningText": {"text": "Let me look.", "signature": "SIGNATURE"}}},
        {"reasoningContent": {"redactedContent": "U0VBTEVE"}},
    ]


def test_anthropic_cache_marks_follow_the_history_and_the_prefix_is_stable(open_agent, model):
    model.script(call("read", path="."), call("read", path="."), say("Done."))
    open_agent(model=CLAUDE).ask("look")
    first, _, last = model.requests
    assert (first.body["system"], first.body["tools"]) == (last.body["system"], last.body["tools"])
    assert "cache_control" in last.body["system"][0]
    assert ["cache_control" in turn["content"][-1] for turn in last.messages] == [False, False, True, False, True]


@pytest.mark.parametrize("stopped", [say("", thought="Half a thought, unsigned"), say(" \n " * 9)])
def test_a_stopped_reply_sends_neither_blank_text_nor_unsigned_thinking(open_agent, model, stopped):
    model.script(replace(stopped, after=4, stall=True), say("Again."))
    agent = open_agent(model=CLAUDE)
    for event in agent.run("one"):
        if isinstance(event, TextDelta | ReasoningDelta):
            agent.interrupt()
    agent.ask("two")
    assert agent.messages[1].stop == "interrupted"
    cached = {"type": "text", "text": "two", "cache_control": {"type": "ephemeral"}}
    assert model.requests[1].messages == [{"role": "user", "content": [{"type": "text", "text": "one"}, cached]}]


def test_signed_reasoning_goes_only_to_the_model_that_made_it(open_agent, model):
    model.script(thinking(), say("Empty."), say("GPT."), say("Other Claude."), say("Claude."))
    agent = open_agent(model=CLAUDE)
    agent.ask("look")
    for name in (GPT, "anthropic/claude-haiku-4-5", CLAUDE):
        agent.switch_model(name)
        agent.ask("and you?")
    assert ["SIGNATURE" in request.text for request in model.requests[2:]] == [False, False, True]


def test_responses_replays_the_final_ciphertext_and_leaves_out_reasoning_without(open_agent, model):
    model.script(thinking(), replace(thinking(), signature=None), say("Empty."))
    open_agent(model=GPT).ask("look")
    body = model.requests[-1].body
    assert (body["store"], body["include"]) == (False, ["reasoning.encrypted_content"])
    assert [item["encrypted_content"] for item in body["input"] if item.get("type") == "reasoning"] == ["SIGNATURE"]


def test_reasoning_that_a_400_blames_is_left_out_from_then_on_but_stays_stored(open_agent, model):
    blame = Refusal(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    model.script(say("One.", thought="Hmm.", signature="SIGNATURE"), blame, say("Two."), say("Three."))
    agent = open_agent(name="c", model=CLAUDE)
    agent.ask("one")
    assert "without earlier reasoning" in notices(agent.run("two"))[0]
    open_agent(name="c").ask("three")
    assert ["SIGNATURE" in request.text for request in model.requests[1:]] == [True, False, False]
    assert agent.messages[1].parts[0].opaque == {"signature": "SIGNATURE"}


def test_gemini_gets_its_own_thought_signature_and_a_dummy_on_other_models_calls(open_agent, model):
    extra = {"google": {"thought_signature": "OWN"}}
    signed = {"id": "g1", "function": {"name": "read", "arguments": '{"path": "."}'}, "extra_content": extra}
    model.script(call("read", path="."), say("One."), say("", frames=[delta("stop", tool_calls=[signed])]), say("Two."))
    agent = open_agent()
    agent.ask("one")
    agent.switch_model("gemini")
    agent.ask("two")
    calls = [each for message in model.requests[-1].messages for each in message.get("tool_calls", [])]
    signatures = [each["extra_content"]["google"]["thought_signature"] for each in calls]
    assert signatures == ["skip_thought_signature_validator", "OWN"]


@pytest.mark.parametrize("vendor", ["deepseek", "moonshot"])
def test_deepseek_and_kimi_get_their_reasoning_back_or_a_filler(open_agent, model, vendor):
    model.script(thinking(), call("read", path="."), say("Empty."), say("Yes."))
    agent = open_agent(model=vendor)
    agent.ask("look")
    agent.ask("sure?")
    replies = [message for message in model.requests[-1].messages if message["role"] == "assistant"]
    assert [reply["reasoning_content"] for reply in replies] == ["Let me look.", "(none)", "(none)"]


def test_openrouter_gets_its_reasoning_details_back_whole_and_its_cost_is_used(open_agent, model):
    def piece(**fields):
        return delta(reasoning_details=[{"type": "reasoning.text", "index": 0, **fields}])

    usage = sse({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.5}})
    frames = [piece(text="Let "), piece(text="me."), piece(signature="S"), delta("stop", content="One."), usage]
    model.script(say("", frames=frames), say("Two."))
    agent = open_agent(model="openrouter/anthropic/claude-sonnet-5.5")
    agent.ask("one")
    assert agent.spent.cost == 0.5
    agent.ask("two")
    whole = {"type": "reasoning.text", "index": 0, "text": "Let me.", "signature": "S"}
    assert model.requests[1].messages[2]["reasoning_details"] == [whole]
