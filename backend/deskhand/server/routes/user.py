from typing import Annotated, Literal

from pydantic import Field

from deskhand.server.desk import Desk
from deskhand.server.routes.models import configured_vendors
from deskhand.server.routing import Api, Done, Name, Shape
from deskhand.settings.config import edit_config, source_of
from deskhand.system.lazy import load

api = Api("The user's settings and keys")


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


@api.get("/user")
def user(desk: Desk) -> User:
    """Give the user's name."""
    desk.runtime.reload()
    return User(name=desk.runtime.settings.user_name)


@api.get("/user/settings")
def user_settings(desk: Desk) -> UserSettings:
    """Give the default model, and the vendors that are set up."""
    runtime, vendors = desk.runtime, configured_vendors(desk)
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
