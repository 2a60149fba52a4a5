from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand import ToolCall
from deskhand.core.blocks import BlockParser
from deskhand.runtime.toolset import BUILT_IN
from tests.support.model import call, say
from tests.support.things import results

SAVES = {
    "markdown": "Writing.\n````save my notes.md\n# A & B\n```py\nx < 1\n```\n````\n",
    "xml": 'Writing.\n<tool-use>\n<save args="my notes.md">\n# A & B\n```py\nx < 1\n```\n</save>\n</tool-use>\n',
}


@pytest.mark.parametrize("form", SAVES)
def test_a_block_runs_and_goes_back_as_the_model_wrote_it(open_agent, model, workspace, form):
    model.script(say(SAVES[form]), say("Saved."))
    open_agent(tool_format=form).ask("write")
    assert (workspace / "my notes.md").read_bytes() == b"# A & B\n```py\nx < 1\n```\n"
    request = model.requests[1]
    assert (request.tool_names, request.roles) == ([], ["system", "user", "assistant", "user"])
    assert request.messages[2]["content"].split() == SAVES[form].split()
    assert "Saved my notes.md." in request.messages[3]["content"]


@pytest.mark.parametrize("form", SAVES)
def test_a_block_that_is_never_closed_is_not_run(open_agent, model, workspace, form):
    model.script(say(SAVES[form].partition("```py")[0]), say("Oh."))
    (result,) = results(open_agent(tool_format=form).run("write"))
    assert result.is_error
    assert list(workspace.iterdir()) == []


def test_a_quoted_block_is_prose(open_agent, model):
    answer = "Like so:\n````markdown\n```shell\nrm x\n```\n````\nor\n```python\n1\n```"
    model.script(say(answer))
    assert open_agent(tool_format="markdown").ask("how?") == answer


def test_native_calls_in_history_are_rewritten_when_the_format_changes(open_agent, model):
    model.script(call("shell", command="echo hi"), say("One."), say("Two."))
    open_agent(name="c").ask("one")
    open_agent(name="c", tool_format="markdown").ask("two")
    assert model.requests[-1].messages[2] == {"role": "assistant", "content": "```shell\necho hi\n```"}


@given(form=st.sampled_from(list(SAVES)), cuts=st.lists(st.integers(0, 200)))
def test_where_a_stream_is_cut_makes_no_difference(form, cuts):
    def parse(chunks):
        parser = BlockParser(form, [tool.spec for tool in BUILT_IN])
        pieces = [*(piece for chunk in chunks for piece in parser.feed(chunk)), *parser.close()]
        return "".join(p for p in pieces if isinstance(p, str)), [p for p in pieces if isinstance(p, ToolCall)]

    text = SAVES[form] * 2 + "Use `x` or <b>."
    edges = [0, *sorted(cuts), len(text) + 200]
    prose, calls = parse(text[start:end] for start, end in pairwise(edges))
    assert (prose, calls) == parse([text])
    assert (prose, len(calls)) == ("Writing.\nWriting.\nUse `x` or <b>.", 2)
