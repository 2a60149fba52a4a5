"""Checkpoints around each step that can write, and taking changes back."""
