"""Deskhand's public Python interface. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from deskhand.runtime.public import *  # noqa: F403


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `deskhand --version` pays for none of it.
    if name == "__all__" or name[:1].isupper() or name == "tool":
        return getattr(import_module("deskhand.runtime.public"), name)
    raise AttributeError(f"module 'deskhand' has no attribute {name!r}")
