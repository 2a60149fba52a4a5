import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Literal

from pydantic import Field

from deskhand.core.errors import DeskhandError, explain
from deskhand.core.model import ModelInfo
from deskhand.providers import catalogue
from deskhand.providers.vendors import Vendor, has_address
from deskhand.server.desk import Desk
from deskhand.server.routing import Api, Done, Name, Shape
from deskhand.settings.config import edit_config, source_of
from deskhand.system.lazy import load

api = Api("Models and keys")


class Model(Shape):
    id: str
    provider: str
    model: str
    context: int
    max_output: int
    price_input: float
    price_output: float
    price_known: bool
    supports_vision: bool
    supports_reasoning: bool
    supports_streaming: bool = True
    deprecated: bool = False
    is_ready: bool  # its provider has a key, or needs none


class Models(Shape):
    default: str | None
    favorites: list[str]
    recommended: list[str]
    models: list[Model]


class Provider(Shape):
    name: str
    configured: bool
    needs_key: bool
    self_hosted: bool
    key_source: str | None
    default_model: str | None


class Providers(Shape):
    providers: list[Provider]


class ProviderHealth(Shape):
    status: Literal["ok", "configured", "error"]
    latency_ms: int | None = None
    error: str | None = None


class ProvidersHealth(Shape):
    providers: dict[str, ProviderHealth]


class User(Shape):
    name: str
    avatar: None = None
    color: None = None


class KeySource(Shape):
    auth_source: str
    effective_source: str


class UserSettings(Shape):
    default_model: str | None
    default_model_source: str | None
    providers_configured: list[str]
    provider_sources: dict[str, KeySource]
    config_files: dict[str, str]


class KeyRequest(Shape):
    provider: Name
    api_key: Name
    model: Name | None = None
    skip_validation: bool = False


class KeySaved(Done):
    provider: str
    env_var: str
    stored_in: Literal["keyring", "file"]
    restart_required: bool = False
    warning: str | None


class DefaultModel(Shape):
    model: Name


class DefaultModelSaved(Done):
    model: str
    restart_required: bool = False
    warning: str | None


class Favorites(Shape):
    favorites: Annotated[list[Name], Field(max_length=200)]


class FavoritesSaved(Done):
    favorites: list[str]


@api.get("/models")
def list_models(desk: Desk) -> Models:
    """List the known models, and those that a server on this computer has."""
    default, providers = desk.default_model(), desk.runtime.providers
    running, ready = providers.running(), {vendor.name for vendor in _configured(desk)}
    defaults = [f"{v.name}/{v.default_model}" for v in providers.vendors.values() if v.default_model]
    names = dict.fromkeys([*filter(None, [default]), *running, *defaults, *catalogue.names()])
    models = [
        _model(providers.info(name, ask_server=False), name in running or name.partition("/")[0] in ready)
        for name in names
    ]
    return Models(default=default, favorites=desk.runtime.settings.favorite_models, recommended=defaults, models=models)


@api.get("/providers")
def list_providers(desk: Desk) -> Providers:
    """List the vendors, and where each one's key is. A key itself is never given."""
    configured, providers = _configured(desk), desk.runtime.providers
    listed = [
        Provider(
            name=vendor.name,
            configured=vendor in configured,
            needs_key=vendor.needs_key,
            self_hosted=vendor.self_hosted,
            key_source=providers.key_source(vendor),
            default_model=vendor.default_model or None,
        )
        for vendor in providers.vendors.values()
    ]
    return Providers(providers=listed)


@api.get("/providers/health")
def providers_health(desk: Desk) -> ProvidersHealth:
    """Ask each vendor that is set up whether it answers, and takes its key."""

    def probe(vendor: Vendor) -> ProviderHealth:
        if vendor.protocol == "bedrock":  # only a paid request would tell
            return ProviderHealth(status="configured")
        started = time.monotonic()
        try:
            load("deskhand.providers.discovery:served_models")(desk.runtime.providers.endpoint(vendor))
        except DeskhandError as error:
            return ProviderHealth(status="error", error=explain(error))
        return ProviderHealth(status="ok", latency_ms=int((time.monotonic() - started) * 1000))

    vendors = _configured(desk)
    with ThreadPoolExecutor(16) as pool:
        return ProvidersHealth(
            providers=dict(zip((vendor.name for vendor in vendors), pool.map(probe, vendors), strict=True))
        )


@api.get("/user")
def user(desk: Desk) -> User:
    """Give the user's name."""
    desk.runtime.reload()
    return User(name=desk.runtime.settings.user_name)


@api.get("/user/settings")
def user_settings(desk: Desk) -> UserSettings:
    """Give the default model, and the vendors that are set up."""
    runtime, vendors = desk.runtime, _configured(desk)
    sources = {
        v.name: KeySource(auth_source=v.key_env, effective_source=s)
        for v in vendors
        if (s := runtime.providers.key_source(v))
    }
    return UserSettings(
        default_model=desk.default_model(),
        default_model_source="--model"
        if desk.model
        else runtime.settings.model and source_of("model", runtime.home.config),
        providers_configured=[vendor.name for vendor in vendors],
        provider_sources=sources,
        config_files={"config_path": str(runtime.home.config), "write_target": str(runtime.home.config)},
    )


@api.post("/user/api-key")
def save_key(desk: Desk, body: KeyRequest) -> KeySaved:
    """Check a key with its vendor, and keep it. It works at once.

    A refused key gives 422, and a vendor that cannot be reached 424. Neither is kept.
    """
    runtime = desk.runtime
    runtime.reload()
    vendor = runtime.providers.vendor(body.provider)
    place = load("deskhand.runtime.login:log_in")(runtime, vendor.name, body.api_key, check=not body.skip_validation)
    if body.model:
        named = body.model if body.model.startswith(f"{vendor.name}/") else f"{vendor.name}/{body.model}"
        set_default_model(desk, DefaultModel(model=named))
    warning = None if place == "keyring" else f"There is no keyring, so the key is in {runtime.home.secrets}."
    if runtime.providers.key_source(vendor) == vendor.key_env:
        warning = f"{vendor.key_env} is set, and is used instead while it is."
    return KeySaved(provider=vendor.name, env_var=vendor.key_env, stored_in=place, warning=warning)


@api.delete("/user/api-key/<provider>")
def forget_key(desk: Desk, provider: Name) -> Done:
    """Forget a vendor's saved key."""
    desk.runtime.secrets.delete(desk.runtime.providers.vendor(provider).name)
    return Done()


@api.post("/user/default-model")
def set_default_model(desk: Desk, body: DefaultModel) -> DefaultModelSaved:
    """Choose the model of new conversations."""
    config, model = desk.runtime.home.config, desk.runtime.providers.choose(body.model)
    edit_config(config, lambda settings: settings.update(model=model))
    is_overridden = source_of("model", config) != str(config)
    desk.model = model if is_overridden else None
    warning = "DESKHAND_MODEL is set, and will be used again after a restart." if is_overridden else None
    return DefaultModelSaved(model=model, warning=warning)


@api.post("/user/favorites")
def set_favorites(desk: Desk, body: Favorites) -> FavoritesSaved:
    """Replace the list of favourite models."""
    favorites = list(dict.fromkeys(body.favorites))
    edit_config(desk.runtime.home.config, lambda settings: settings.update(favorite_models=favorites))
    return FavoritesSaved(favorites=favorites)


def _configured(desk: Desk) -> list[Vendor]:
    """Those with a key, those that the user gave an address, and the default model's."""
    desk.runtime.reload()
    providers, settings = desk.runtime.providers, desk.runtime.settings
    named = {
        "local",
        (desk.model or settings.model or "").partition("/")[0],
        *(each.name for each in settings.providers),
    }
    return [
        vendor
        for vendor in providers.vendors.values()
        if providers.key_source(vendor)
        or (vendor.name in named and not vendor.needs_key and (has_address(vendor) or vendor.protocol == "bedrock"))
    ]


def _model(info: ModelInfo, is_ready: bool) -> Model:
    provider, _, name = info.name.partition("/")
    return Model(
        id=info.name,
        provider=provider,
        model=name,
        context=info.context,
        max_output=info.max_output,
        price_input=info.prices.input if info.prices else 0,
        price_output=info.prices.output if info.prices else 0,
        price_known=bool(info.prices),
        supports_vision=info.vision is not False,
        supports_reasoning=info.reasoning != "none",
        is_ready=is_ready,
    )
