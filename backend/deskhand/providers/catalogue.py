"""Context sizes, vision and prices. scripts/refresh_models.py writes models.json."""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files

from deskhand.core.messages import Json
from deskhand.core.model import ModelInfo, Prices

# How routers spell the makers whose own entries stand in for theirs.
_MAKERS = {"google": "gemini", "x-ai": "xai", "mistralai": "mistral", "moonshotai": "moonshot", "alibaba": "qwen"}
_REGIONS = ("us", "eu", "apac", "au", "jp", "global")


@cache
def _entries() -> dict[str, Json]:
    entries: dict[str, Json] = json.loads(files(__package__).joinpath("models.json").read_bytes())["models"]
    return entries


def names() -> list[str]:
    return list(_entries())


def look_up(name: str) -> ModelInfo | None:
    vendor, _, model = name.partition("/")
    candidates = [name]
    if vendor == "azure":
        candidates.append(f"openai/{model}")
    elif vendor == "bedrock" and model.partition(".")[0] in _REGIONS:
        candidates.append(f"bedrock/{model.partition('.')[2]}")
    elif vendor in ("openrouter", "requesty"):
        maker, _, model = model.partition("/")
        candidates += [f"{_MAKERS.get(maker, maker)}/{spelt}" for spelt in (model, model.replace(".", "-"))]
    entry = next((_entries()[candidate] for candidate in candidates if candidate in _entries()), None)
    if entry is None:
        return None
    info = ModelInfo(name, **{key: value for key, value in entry.items() if key != "prices"})
    return replace(info, prices=_prices(entry["prices"])) if "prices" in entry else info


def _prices(entry: Json) -> Prices:
    return Prices(**{**entry, "long": _prices(entry["long"]) if "long" in entry else None})
