import pytest

from deskhand import InputError
from tests.support.model import say
from tests.support.things import notices


@pytest.fixture
def system_prompt(open_agent, model):
    def run(**options):
        model.script(say("Hi."))
        said = notices(open_agent(**options).run("hi"))
        return model.requests[-1].system, said

    return run


def test_rules_come_from_the_user_the_repository_and_the_folder_in_that_order(system_prompt, home, workspace):
    (workspace / ".git").mkdir()
    (workspace / "app").mkdir()
    rules = {home / "AGENTS.md": "OWN", workspace / "AGENTS.md": "ROOT", workspace / "app" / "CLAUDE.md": "APP"}
    for path, text in {**rules, workspace / "CLAUDE.md": "ROOT"}.items():
        path.write_text(text, encoding="utf-16")
    system, _ = system_prompt(workspace=workspace / "app")
    assert [line for line in system.splitlines() if line in rules.values()] == ["OWN", "ROOT", "APP"]


def test_gptme_toml_adds_its_prompt_and_files_but_none_from_outside(system_prompt, workspace, tmp_path):
    config = 'prompt = "A bakery."\nfiles = ["*.md", "../private.txt"]\nexclude = ["old*"]\n[rag]\nenabled = true'
    files = {"gptme.toml": config, "menu.md": "BREAD", "old.md": "STALE", "../private.txt": "PRIVATE"}
    for name, text in files.items():
        (workspace / name).write_text(text, encoding="utf-8")
    system, said = system_prompt()
    assert [word for word in ("A bakery.", "BREAD", "STALE", "PRIVATE") if word in system] == ["A bakery.", "BREAD"]
    assert "private.txt was left out" in said[-1]


def test_a_bad_gptme_toml_names_its_key(system_prompt, workspace):
    (workspace / "gptme.toml").write_text("files = 5", encoding="utf-8")
    with pytest.raises(InputError, match=r"gptme\.toml: files: "):
        system_prompt()


@pytest.mark.parametrize(
    ("choices", "has", "lacks"),
    [
        (["read,save"], {"read", "save"}, {"shell"}),
        (["-shell"], {"read"}, {"shell", "job"}),
        (["none", "+read"], {"read"}, {"save"}),
        (["none"], set(), {"read"}),
    ],
)
def test_tools_are_chosen_as_in_gptme(system_prompt, model, choices, has, lacks):
    system_prompt(tools=choices)
    assert set(model.requests[0].tool_names) & (has | lacks) == has
