import pytest

from deskhand import InputError, Runtime


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("max_steps = 'many'", "max_steps: Input should be a valid integer"),
        ("modle = 'x'", "modle: no such setting; did you mean model?"),
        ("[[providers]]\nname = 'x'\nbase_url = 'x.com'", "providers.0.base_url: must be an address"),
        ("[[providers]]\nname = 'x'\napi_key = 'sk-secret'", "providers.0.api_key: keys are not kept in config"),
        ("[models.'a/b']\ncontext = 5", "models.a/b.context"),
        ("model = ", "not valid TOML"),
        ('shell = "C:\\Users\\me\\pwsh.exe"', "single quotes"),
    ],
)
def test_a_bad_config_names_its_file_and_key(configure, home, text, cause):
    configure(text)
    with pytest.raises(InputError) as raised:
        Runtime()
    assert str(raised.value).startswith(str(home / "config.toml"))
    assert cause in str(raised.value)
    assert "sk-secret" not in str(raised.value)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("DESKHAND_MAX_COST", "-1")
    with pytest.raises(InputError, match=r"^DESKHAND_MAX_COST"):
        Runtime()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_config_saved_by_notepad_or_powershell_is_read(home, encoding):
    (home / "config.toml").write_bytes('instructions = "Soyez très bref"\r\n'.encode(encoding))
    with Runtime() as runtime:
        assert runtime.settings.instructions == "Soyez très bref"
