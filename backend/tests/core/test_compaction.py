from dataclasses import replace

import pytest

from deskhand import ProviderError
from tests.support.model import Refusal, call, say
from tests.support.things import notices, picture

WINDOW = 8000
OVERFLOW = Refusal(400, "This model's maximum context length is 8000 tokens")


@pytest.fixture(autouse=True)
def small_model(configure):
    configure(f'[models."local/small"]\ncontext = {WINDOW}\nmax_output = 4000')


def fits(request):
    return request.size // 4 + request.body["max_tokens"] <= WINDOW * 1.05  # JSON's own punctuation is no tokens


def talk(agent, model, turns, tokens=1000):
    for turn in range(turns):
        model.script(say(f"Answer {turn}. " + "blah" * tokens))
        agent.ask(f"Question {turn}.")


def test_old_tool_output_goes_first_and_stays_stored(open_agent, model, workspace):
    (workspace / "big.txt").write_bytes(b"line of text\n" * 220)
    model.script(*(call("read", path="big.txt") for _ in range(8)), say("Done."))
    agent = open_agent(model="local/small")
    assert "old tool output" in notices(agent.run("read it often"))[0]
    assert model.summaries == []
    assert model.requests[-1].tool_results[0].endswith("was left out.]")
    assert len(model.requests[-1].tool_results[-1]) == len(agent.messages[2].results[0].text) == 13 * 220 - 1


def test_no_request_passes_the_window_with_its_output_limit_added(open_agent, model):
    agent = open_agent(model="local/small")
    talk(agent, model, 12)
    assert model.summaries
    assert all(map(fits, model.requests + model.summaries))
    assert "Question 0." not in model.requests[-1].text
    assert sum(message.role == "user" for message in agent.messages) == 12


def test_after_a_move_to_a_smaller_model_history_is_summarised_in_pieces_that_fit(open_agent, model):
    agent = open_agent(name="c")
    talk(agent, model, 20)
    agent.switch_model("local/small")
    talk(agent, model, 1)
    assert len(model.summaries) > 3
    assert all(map(fits, [*model.summaries, model.requests[-1]]))
    assert all(f"Question {turn}." in "".join(each.text for each in model.summaries) for turn in range(19))
    assert "<earlier_summary>" in model.summaries[-1].text
    talk(open_agent(name="c"), model, 1)
    assert model.requests[-1].messages[:-2] == model.requests[-2].messages


@pytest.mark.parametrize("summary", [say("  "), Refusal(400, "no")])
def test_an_empty_or_failed_summary_replaces_nothing(open_agent, model, summary):
    agent = open_agent()
    talk(agent, model, 4)
    model.summary = summary
    assert "nothing was replaced" in notices(agent.compact())[1]
    talk(agent, model, 1)
    assert "Question 0." in model.requests[-1].text


def test_a_providers_overflow_compacts_and_retries(open_agent, model):
    agent = open_agent()
    talk(agent, model, 6)
    model.script(OVERFLOW, say("Fits now."))
    assert agent.ask("more") == "Fits now."
    assert "THE SUMMARY" in model.requests[-1].text
    assert model.requests[-1].size < model.requests[-2].size / 2


def test_an_output_limit_that_the_provider_refuses_is_lowered(open_agent, model):
    model.script(Refusal(400, "max_tokens must be less than or equal to 4096"), say("Fine."))
    open_agent().ask("hi")
    assert [request.body["max_tokens"] for request in model.requests] == [8192, 4096]


def test_when_the_fixed_part_overflows_it_stops_and_says_what_is_too_big(open_agent, model, workspace):
    (workspace / "AGENTS.md").write_bytes(b"rule" * 9000)
    with pytest.raises(ProviderError, match=r"about: the system prompt and project rules 9,\d\d\d, the tools"):
        open_agent(model="local/small").ask("hi")
    model.otherwise = OVERFLOW
    with pytest.raises(ProviderError, match="even after compacting"):
        open_agent().ask("hi")
    assert len(model.requests) == 3


def test_in_mid_task_the_request_rules_and_todo_list_stay_word_for_word(open_agent, model, workspace):
    (workspace / "AGENTS.md").write_bytes(b"Always use tabs.")
    steps = (replace(call("read", path="."), text="blah" * 1000) for _ in range(14))
    model.script(call("todo", items=[{"text": "Sort the photos", "status": "doing"}]), *steps, say("Done."))
    assert open_agent(model="local/small").ask("Tidy my Pictures folder, but keep RAW files.") == "Done."
    assert len(model.summaries) >= 2
    for request in model.requests[1:]:
        assert all(text in request.text for text in ("but keep RAW files.", "Always use tabs.", "[>] Sort the photos"))
        calls = [each["id"] for message in request.messages for each in message.get("tool_calls", [])]
        assert calls == [message["tool_call_id"] for message in request.messages if message["role"] == "tool"]


def test_thirty_screenshots_are_budgeted_by_count_and_a_413_drops_the_oldest(open_agent, model, workspace):
    (workspace / "shot.png").write_bytes(picture())
    model.script(*(call("read", path="shot.png") for _ in range(30)), Refusal(413, "too large"), say("Done."))
    assert open_agent().ask("watch") == "Done."
    counts = [len(request.images) for request in model.requests]
    assert max(counts) == 20
    assert 0 < counts[-1] <= counts[-2] // 2
    assert model.summaries == []
