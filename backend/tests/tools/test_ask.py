import pytest

from deskhand import Question
from tests.support.model import call, say


@pytest.mark.parametrize(
    ("arguments", "kind", "answer", "result"),
    [
        ({}, "text", {"answer": "Oslo"}, "answer: Oslo"),
        ({"options": ["a", "b"]}, "choice", {"answer": "b"}, "answer: b"),
        ({"secret": True}, "secret", {"answer": "hunter2"}, "answer: $DESKHAND_SECRET_ANSWER"),
        ({}, "text", None, "The user chose not to answer."),
    ],
)
def test_each_kind_of_question_gets_its_answer(open_agent, model, arguments, kind, answer, result):
    model.script(call("ask", question="Well?", **arguments), say("Thanks."))
    for event in open_agent(attended=True).run("go"):
        if isinstance(event, Question):
            assert (event.text, event.fields[0].kind) == ("Well?", kind)
            event.answer(answer)
    assert model.requests[1].tool_results[0].split("\n")[0] == result


def test_a_secret_goes_into_a_file_but_never_to_the_model(open_agent, model, workspace):
    save = call("save", path="db.ini", content="password=$DESKHAND_SECRET_ANSWER\n")
    model.script(call("ask", question="Password?", secret=True), save, call("read", path="db.ini"), say("Set."))
    for event in open_agent(attended=True).run("go"):
        if isinstance(event, Question):
            event.answer({"answer": "hunter2"})
    assert (workspace / "db.ini").read_bytes() == b"password=hunter2\n"
    assert "hunter2" not in model.requests[-1].text


def test_with_no_one_there_the_model_is_told_to_go_on(use):
    assert "No one is here" in use("ask", question="Well?").text
