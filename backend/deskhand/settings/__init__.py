"""Typed configuration, paths and secrets."""
