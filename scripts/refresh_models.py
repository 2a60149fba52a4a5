"""Rewrite the model catalogue from LiteLLM's (MIT), as its newest release ships it.

python scripts/refresh_models.py [LITELLM_JSON]
"""

import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TARGET = Path(__file__).resolve().parent.parent / "backend/deskhand/providers/models.json"
SAME_NAME = ["anthropic", "azure", "deepseek", "gemini", "groq", "mistral", "moonshot", "openai", "openrouter", "xai"]
VENDORS = {name: name for name in SAME_NAME} | {
    "bedrock_converse": "bedrock",
    "dashscope": "qwen",
    "nvidia_nim": "nvidia",
}
PRICES = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
# Fine-tunes, non-chat uses, and Azure's and Bedrock's regional price lists.
SKIPPED = re.compile(
    r"ft:|audio|realtime|tts|lyria|guard|search|container|^(azure|bedrock)/.*/|^bedrock/(?!global)\w{2,6}(-gov)?\.\w+\."
)


def download() -> tuple[Json, str]:
    """Only the data file is read from the wheel; nothing in it is run."""
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary=:all:", "-d", folder]
        subprocess.run([*pip, "litellm"], check=True)
        wheel = next(Path(folder).glob("*.whl"))
        with zipfile.ZipFile(wheel) as archive:
            catalogue = json.loads(archive.read("litellm/model_prices_and_context_window_backup.json"))
    return catalogue, f"LiteLLM {wheel.name.split('-')[1]}"


def prices(entry: Json, suffix: str = "") -> Json:
    known = {ours: entry.get(theirs + suffix, entry.get(theirs)) for ours, theirs in PRICES.items()}
    return {name: round(price * 1e6, 6) for name, price in known.items() if price is not None}


def convert(entry: Json) -> Json:
    model: Json = {"context": int(entry["max_input_tokens"])}
    if entry.get("max_output_tokens"):
        model["max_output"] = int(entry["max_output_tokens"])
    if "supports_vision" in entry:
        model["vision"] = bool(entry["supports_vision"])
    if entry.get("supports_reasoning"):
        model["reasoning"] = "adaptive" if entry.get("supports_adaptive_thinking") else "yes"
    if {"input", "output"} <= prices(entry).keys():
        model["prices"] = prices(entry)
        tiers = (re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key) for key in entry)
        if tier := next(filter(None, tiers), None):
            model["prices"] |= {"long_from": int(tier[2]) * 1000, "long": prices(entry, tier[1])}
    return model


def select(catalogue: Json) -> Json:
    models = {}
    for key, entry in catalogue.items():
        provider = entry.get("litellm_provider")
        if provider in VENDORS and entry.get("mode") in ("chat", "responses") and entry.get("max_input_tokens"):
            name = f"{VENDORS[provider]}/{key.removeprefix(provider + '/').removeprefix('bedrock/')}"
            if not SKIPPED.search(name):
                models[name] = convert(entry)
    return dict(sorted(models.items()))


def main() -> None:
    catalogue, source = (json.loads(Path(sys.argv[1]).read_bytes()), "LiteLLM") if sys.argv[1:] else download()
    models = select(catalogue)
    if len(models) < 100:
        raise SystemExit(f"Only {len(models)} models were recognised; the catalogue's format may have changed.")
    rows = ",\n".join(
        f"{json.dumps(name)}:{json.dumps(model, separators=(',', ':'))}" for name, model in models.items()
    )
    credit = json.dumps(f"{source}, MIT licence, copyright Berri AI")
    TARGET.write_bytes(f'{{"source":{credit},"models":{{\n{rows}\n}}}}\n'.encode())
    print(f"Wrote {len(models)} models from {source}.")


if __name__ == "__main__":
    main()
