"""Conversations in SQLite, and their import and export."""
