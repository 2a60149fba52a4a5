import threading
from dataclasses import replace

import pytest

from deskhand import (
    ApprovalNeeded,
    Arguments,
    Cancel,
    Decision,
    DeskhandError,
    Hooks,
    Reads,
    Retrying,
    RunEnded,
    TextDelta,
    ToolError,
    ToolStarted,
    Writes,
    tool,
)
from tests.support.model import Call, Refusal, Reply, call, say, together
from tests.support.things import results


class Nothing(Arguments):
    pass


def test_reads_run_side_by_side_and_writes_in_order(open_agent, model):
    barrier, order = threading.Barrier(2), []

    @tool(effects=lambda args: [Reads(".")])
    def look(args: Nothing):
        barrier.wait(20)
        order.append("look")
        return "seen"

    @tool(effects=lambda args: [Writes("x")])
    def change(args: Nothing):
        order.append("change")
        return "changed"

    model.script(together(*map(call, ["look", "look", "change", "look", "look"])), say("Done."))
    open_agent(extra_tools=[look, change]).ask("go")
    assert order == ["look", "look", "change", "look", "look"]
    assert model.requests[1].tool_results == ["seen", "seen", "changed", "seen", "seen"]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("read", '{"path": "a', "not valid JSON"),
        ("read", "[" * 100_000, "not valid JSON"),
        ("read", '["a"]', "Wrong arguments"),
        ("read", "{}", "path: Field required"),
        ("read", '{"file": "a"}', "It takes: path, start_line"),
        ("read", '{"path": 5}', "path: Input should be a valid string"),
        ("read", '{"path": "a\\u0000"}', "null character"),
        ("read", '{"path": "\\ud83d"}', "does not exist"),
        ("tele port", "{}", "shell"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_call_goes_back_to_the_model_as_a_result(open_agent, model, name, arguments, cause):
    model.script(Reply(calls=(Call(name, arguments),)), say("Sorry."))
    assert open_agent().ask("go") == "Sorry."
    assert cause in model.requests[1].tool_results[0]


def test_a_tool_that_crashes_is_a_result_too(open_agent, model):
    @tool(effects=lambda args: [])
    def crash(args: Nothing):
        return str(1 / 0)

    model.script(call("crash"), say("Sorry."))
    assert results(open_agent(extra_tools=[crash]).run("go"))[0].text == "ZeroDivisionError: division by zero"


def test_an_interrupt_in_a_call_leaves_every_call_with_a_result(open_agent, model, workspace):
    @tool(effects=lambda args: [])
    def wait(args: Nothing, cancel: Cancel):
        cancel.sleep(100)

    model.script(together(call("wait"), call("save", path="late.txt", content="x")), say("Fine."))
    agent = open_agent(extra_tools=[wait])
    for event in agent.run("go"):
        if isinstance(event, ToolStarted):
            agent.interrupt()
    assert event == RunEnded("interrupted")
    agent.ask("never mind")
    assert model.requests[1].tool_results == ["Interrupted by the user.", "Not run: the user interrupted."]
    assert not (workspace / "late.txt").exists()


def test_an_interrupt_ends_the_wait_for_a_retry(open_agent, model):
    model.script(Refusal(429, headers={"Retry-After": "250"}))
    agent = open_agent()
    for event in agent.run("go"):
        if isinstance(event, Retrying):
            agent.interrupt()
    assert (event, len(model.requests)) == (RunEnded("interrupted"), 1)


def test_an_interrupt_between_attempts_keeps_what_an_earlier_one_had_said(open_agent, model):
    model.script(say("Half an answer", after=2), Refusal(429, headers={"Retry-After": "250"}))
    agent = open_agent()
    for event in agent.run("go"):
        if isinstance(event, Retrying) and event.delay == 250:
            agent.interrupt()
    assert [(message.text, message.stop) for message in agent.messages] == [("go", None), ("Half an", "interrupted")]


def test_delays_between_retries_grow(open_agent, model, monkeypatch):
    monkeypatch.setenv("DESKHAND_RETRY_DELAY", "0.01")
    model.script(*[Refusal(503)] * 3, say("Now."))
    delays = [event.delay for event in open_agent().run("go") if isinstance(event, Retrying)]
    assert delays == pytest.approx([0.01, 0.02, 0.04], rel=0.21)


def test_a_consumer_that_walks_away_has_interrupted(open_agent, model):
    model.script(say("Once upon a time", after=2, stall=True), say("Again."))
    agent = open_agent()
    events = agent.run("go")
    next(event for event in events if isinstance(event, TextDelta))
    events.close()
    assert (agent.messages[-1].text, agent.ask("more")) == ("Once up", "Again.")


def test_a_message_sent_during_the_final_answer_is_answered_in_the_same_run(open_agent, model):
    agent = open_agent()
    model.script(lambda request: agent.send("one more thing") or say("First."), say("Second."))
    assert agent.ask("go") == "Second."
    assert [message.text for message in agent.messages] == ["go", "First.", "one more thing", "Second."]


def test_a_model_that_keeps_overrunning_its_output_is_stopped(open_agent, model):
    model.otherwise = lambda request: replace(call("save", path="a", content="b"), cut_off=True)
    with pytest.raises(DeskhandError, match="cut off"):
        open_agent().ask("go")
    assert len(model.requests) == 3


def test_an_approval_can_change_the_arguments(open_agent, model, workspace):
    model.script(call("save", path="../a.txt", content="model's"), say("Saved."))
    for event in open_agent(attended=True, approve=False).run("go"):
        if isinstance(event, ApprovalNeeded):
            assert "+model's" in event.diff
            assert event.answer(Decision("allow", arguments={"path": "a.txt", "content": "mine"}))
            assert not event.answer(Decision("refuse"))
    assert (workspace / "a.txt").read_bytes() == b"mine"


def test_hooks_surround_the_session_prompt_generation_confirmation_and_call(open_agent, model, tmp_path):
    class Everything(Hooks):
        def session_started(self, conversation_id):
            seen.append(f"started {conversation_id}")

        def prompt_submitted(self, text):
            return text.upper()

        def before_generation(self, prompt):
            return replace(prompt, system="Be brief.")

        def after_generation(self, reply):
            seen.append(f"{len(reply.calls)} calls")

        def before_tool(self, call):
            return replace(call, arguments=call.arguments.replace("a.txt", "b.txt"))

        def confirm(self, request):
            seen.append(f"confirm {request.call.values['path']}")
            return Decision("allow")

        def after_tool(self, call, result):
            return replace(result, text="Hooked.")

        def session_ended(self, conversation_id):
            seen.append("ended")

    seen = []
    model.script(call("save", path="../a.txt", content="x"), say("Done."))
    with open_agent(name="c", hooks=[Everything()], approve=False) as agent:
        agent.ask("go")
    assert seen == ["started c", "1 calls", "confirm ../b.txt", "0 calls", "ended"]
    assert [message["content"] for message in model.requests[1].messages] == ["Be brief.", "GO", None, "Hooked."]
    assert (tmp_path / "b.txt").exists()


def test_a_failing_hook_is_passed_over_unless_it_guards_a_call(open_agent, model, workspace):
    class Faulty(Hooks):
        def prompt_submitted(self, text):
            raise RuntimeError

        def before_tool(self, call):
            raise ToolError("not on Fridays")

    model.script(call("save", path="a.txt", content="x"), say("Fine."))
    (result,) = results(open_agent(hooks=[Faulty()]).run("go"))
    assert result.text == "Faulty refused the call: not on Fridays"
    assert not (workspace / "a.txt").exists()
