"""From a name, the environment and config to the right server, key and model."""

import pytest

from deskhand import Fault, InputError, ProviderError
from deskhand.providers import catalogue
from deskhand.providers.vendors import BUILT_IN
from deskhand.system.http import proxy_for
from tests.support.model import Refusal, say


@pytest.mark.usefixtures("vendors")
@pytest.mark.parametrize("vendor", [vendor for vendor in BUILT_IN if vendor.needs_key], ids=lambda vendor: vendor.name)
def test_each_vendor_gets_its_own_key_and_no_other(open_agent, model, vendor):
    model.script(say("Hi."))
    assert open_agent(model=f"{vendor.name}/unheard-of").ask("hi") == "Hi."
    (sent,) = [value for value in model.requests[0].headers.values() if "key-of-" in value]
    assert sent.removeprefix("Bearer ") == f"key-of-{vendor.name}-0123456789"


def test_the_catalogue_has_each_default_model_with_a_price():
    routed = {vendor.name: f"{vendor.name}/{vendor.default_model}" for vendor in BUILT_IN if vendor.default_model}
    del routed["nvidia"]  # which publishes no prices
    assert [name for name in routed.values() if not getattr(catalogue.look_up(name), "prices", None)] == []


def test_a_configured_provider_gets_its_headers_and_key(open_agent, model, configure, monkeypatch):
    configure(f"""
        [[providers]]
        name = "work"
        base_url = "{model.url}/"
        api_key_env = "WORK_TOKEN"
        headers = {{ X-Team = "blue" }}
    """)
    monkeypatch.setenv("WORK_TOKEN", "secret")
    model.script(say("Hi."))
    open_agent(model="work/team/big").ask("hi")
    (request,) = model.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "team/big")
    assert (request.headers["x-team"], request.headers["authorization"]) == ("blue", "Bearer secret")


def test_the_flag_beats_the_environment_which_beats_config(open_agent, configure, monkeypatch):
    configure('model = "local/config"')
    assert open_agent().model == "local/config"
    monkeypatch.setenv("DESKHAND_MODEL", "local/environment")
    assert (open_agent().model, open_agent(model="local/flag").model) == ("local/environment", "local/flag")


@pytest.mark.parametrize(
    ("variable", "path", "found"),
    [
        ("OLLAMA_HOST", "", "ollama/qwen3:8b"),
        ("LMSTUDIO_BASE_URL", "/v1", "lmstudio/scripted"),
        ("LLAMACPP_BASE_URL", "/v1", "llamacpp/scripted"),
    ],
)
def test_a_running_local_server_is_found(open_agent, model, monkeypatch, variable, path, found):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv(variable, model.root + path)
    model.pages["/api/tags"] = {"models": [{"name": "nomic-embed-text"}, {"name": "qwen3:8b"}]}
    model.script(say("Hi."))
    agent = open_agent()
    assert (agent.model, agent.ask("hi")) == (found, "Hi.")


def test_a_local_server_is_asked_for_its_context_size(open_agent, model):
    model.pages["/v1/models"] = {"data": [{"id": "q8.gguf", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}]}
    assert open_agent().context()[1] == 4096


def test_a_server_that_is_down_is_named(open_agent, monkeypatch, dead_url):
    monkeypatch.setenv("OPENAI_BASE_URL", dead_url)
    with pytest.raises(ProviderError, match=f"Could not reach local at {dead_url}.*Is the server running"):
        open_agent(model="local/x").ask("hi")


def test_a_key_that_the_server_echoes_is_not_repeated(open_agent, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789abcdef")
    model.script(Refusal(401, "Incorrect API key provided: sk-0123456789abcdef"))
    with pytest.raises(ProviderError, match=r"provided: \[key\]"):
        open_agent().ask("hi")


def test_a_very_long_retry_after_ends_the_run_at_once(open_agent, model):
    model.otherwise = Refusal(429, headers={"Retry-After": "86400"})
    with pytest.raises(ProviderError) as raised:
        open_agent().ask("hi")
    assert (raised.value.fault, len(model.requests)) == (Fault.BUSY, 1)


@pytest.mark.usefixtures("vendors")
def test_a_cost_limit_without_a_price_is_refused_before_any_request(open_agent, model):
    with pytest.raises(InputError, match="input_price"):
        open_agent(model="groq/unheard-of", max_cost=1).ask("hi")
    assert model.requests == []


@pytest.mark.parametrize("scheme", ["http", "socks", "socks4", "socks5h"])
def test_a_model_on_loopback_is_reached_directly_whatever_the_proxy(open_agent, model, monkeypatch, dead_url, scheme):
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, dead_url.replace("http", scheme))
    model.script(say("Direct."))
    assert open_agent().ask("hi") == "Direct."


def test_another_host_goes_through_the_proxy(open_agent, model, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", model.root)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    model.script(say("Proxied."))
    open_agent(model="local/x").ask("hi")
    assert model.requests[0].path == "http://models.invalid/v1/chat/completions"


def test_a_socks_proxy_is_used_or_refused_in_words(open_agent, monkeypatch, dead_url):
    monkeypatch.setenv("HTTP_PROXY", dead_url.replace("http", "socks"))
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    with pytest.raises(ProviderError, match="Could not reach"):
        open_agent(model="local/x").ask("hi")
    monkeypatch.setenv("HTTP_PROXY", dead_url.replace("http", "socks4"))
    with pytest.raises(InputError, match="socks4"):
        proxy_for("http://models.invalid")
