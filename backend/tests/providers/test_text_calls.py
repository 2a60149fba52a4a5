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


@pytest.mark.parametrize(
    ("form", "reply"),
    [
        ("markdown", "```save a.md\n# T\nRun:\n```\nmake\n```\nThat is all.\n```\n"),
        ("markdown", "```save a.md\n# T\nRun:\n```\nmake\n```\n"),
        ("markdown", "```save a.md\n```\none\n```\n```\ntwo\n```\nEnd.\n```\n"),
        ("markdown", "```shell\ncat > a.md <<EOF\nRun:\n```\nmake\n```\nEOF\n```\n"),
        ("xml", '<tool-use>\n<save args="a.md">\nEnd with </save>, always.\n</save>\n</tool-use>'),
        ("xml", '<tool-use>\n<save args="a.md">\nSo:\n</save>\n</tool-use>\nMore.\n</save>\n</tool-use>'),
    ],
)
def test_a_write_whose_end_is_unclear_goes_back_to_the_model(open_agent, model, workspace, form, reply):
    model.script(say(reply), say("Oh."))
    (result,) = results(open_agent(tool_format=form).run("write"))
    assert "unclear where it ends" in result.text
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize(
    ("form", "reply", "content"),
    [
        ("markdown", "```save a.md\nRun:\n```\nmake\n```\n```\nDone.", "Run:\n```\nmake\n```\n"),
        ("markdown", "```save a.md\nRun:\n```sh\nmake\n```\nEnd.\n```", "Run:\n```sh\nmake\n```\nEnd.\n"),
        ("markdown", "````save a.md\nx\n````\nThen run:\n```\nmake\n```", "x\n"),
        ("markdown", "1. Save it:\n   ```save a.md\n   if a:\n\n       b\n   ```\n2. Done.", "if a:\n\n    b\n"),
        ("markdown", "- ```save a.md\n  x\n  ```", "x\n"),
        ("markdown", "  ```save a.md\nif a:\n    b\n```", "if a:\n    b\n"),
        ("markdown", "I will save it. ```save a.md\nx\n```", "x\n"),
        ("markdown", "<think>\nA fence:\n```\n</think>```save a.md\nx\n```", "x\n"),
        ("markdown", "```save a.md\n<think>\n</think>\n```", "<think>\n</think>\n"),
        ("markdown", "```save a.md\nx\n```\nIt has no </think> tag.", "x\n"),
        ("xml", 'I will save it. <tool-use><save args="a.md">x</save></tool-use> There.', "x"),
    ],
)
def test_a_block_is_found_whole_wherever_it_stands(open_agent, model, workspace, form, reply, content):
    model.script(say(reply), say("Done."))
    assert [result.text for result in results(open_agent(tool_format=form).run("write"))] == ["Saved a.md."]
    assert (workspace / "a.md").read_bytes() == content.encode()


@pytest.mark.parametrize(
    ("form", "answer"),
    [
        ("markdown", "Like so:\n````markdown\n```shell\nrm x\n```\n````\nor\n```python\n1\n```"),
        ("markdown", "1. Like so:\n   ````markdown\n   ```shell\n   rm x\n   ```\n   ````"),
        ("markdown", "I write ```shell blocks.\n> ```shell\n> rm x\n> ```"),
        ("xml", "I write <tool-use> tags: `<tool-use><shell>rm x</shell></tool-use>`."),
        *((form, f"<think>\nPerhaps:\n{block}No.\n</think>\nNothing to do.") for form, block in SAVES.items()),
        *((form, f"Perhaps:\n{block}No.\n</think>\nNothing to do.") for form, block in SAVES.items()),
        *((form, f"<thinking>Perhaps:\n{block}") for form, block in SAVES.items()),
    ],
)
def test_a_block_that_is_quoted_or_only_thought_of_is_prose(open_agent, model, form, answer):
    model.script(say(answer))
    assert open_agent(tool_format=form).ask("how?") == answer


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

    text = "<think>`a`</think>" + SAVES[form].replace(".\n", ". ", 1) + SAVES[form] + "Use `x` or <b>."
    edges = [0, *sorted(cuts), len(text) + 200]
    prose, calls = parse(text[start:end] for start, end in pairwise(edges))
    assert (prose, calls) == parse([text])
    assert (prose, len(calls)) == ("<think>`a`</think>Writing. Writing.\nUse `x` or <b>.", 2)
