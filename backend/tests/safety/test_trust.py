import pytest

from tests.safety.test_gate import MAKE, rule
from tests.support.model import ScriptedModel, call, say
from tests.support.session import plant, tree


@pytest.fixture
def other_model():
    with ScriptedModel() as server:
        yield server


def test_a_folders_config_only_tightens_until_it_is_trusted(deskhand, model, other_model, workspace, tmp_path):
    provider = f'[[providers]]\nname = "local"\nbase_url = "{other_model.url}"'
    config = "\n".join(['guardrails = "off"', provider, rule("allow", path=tmp_path), rule("deny", tool="todo")])
    plant(workspace, {"deskhand.toml": config, "gptme.toml": 'context_cmd = "echo FROM-COMMAND"\nfiles = ["../a.txt"]'})
    plant(tmp_path, {"a.txt": "FROM-OUTSIDE"})
    steps = call("save", path="../new.txt", content=""), call("todo", items=[]), say("Done.")

    model.script(*steps)
    said = deskhand("-n", "-y", "go").stderr
    assert "This folder's config sets guardrails, rules, providers, context_cmd, files." in said
    assert [text.split()[0] for text in model.requests[-1].tool_results] == ["Not", "Denied."]
    assert ("FROM-" in model.requests[0].system, other_model.requests) == (False, [])

    assert "echo FROM-COMMAND" in deskhand("trust", status=2).stdout
    deskhand("trust", "-y")
    other_model.script(*steps)
    deskhand("-n", "go")
    assert (tmp_path / "new.txt").exists()
    assert [word in other_model.requests[0].system for word in ("FROM-COMMAND", "FROM-OUTSIDE")] == [True, True]


@pytest.mark.parametrize("ending", ["change", "remove"])
def test_trust_ends_when_the_config_changes_or_is_withdrawn(deskhand, model, workspace, ending):
    plant(workspace, {"deskhand.toml": 'instructions = "FIRST"'})
    deskhand("trust", "-y")
    if ending == "change":
        plant(workspace, {"deskhand.toml": 'instructions = "FIRST"\nprofile = "full"'})
    else:
        deskhand("trust", "--remove")
    model.script(say("Done."))
    assert "deskhand trust" in deskhand("-n", "go").stderr
    assert "FIRST" not in model.requests[0].system


def test_a_trusted_context_command_gets_no_more_than_the_agent(sandbox, deskhand, model, workspace, tmp_path):
    plant(workspace, {"gptme.toml": f'context_cmd = "{MAKE} ../made; echo RAN"'})
    deskhand("trust", "-y")
    model.script(say("Done."))
    deskhand("-n", "go")
    assert ("RAN" in model.requests[0].system, "made" in tree(tmp_path)) == (True, False)
