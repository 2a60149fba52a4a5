"""Loads heavy code by name when it is first needed. Start-up time is a feature."""

from importlib import import_module
from typing import Any


def load(reference: str) -> Any:
    """Import `module` or `module:attribute`."""
    name, _, attribute = reference.partition(":")
    module = import_module(name)
    return getattr(module, attribute) if attribute else module
