"""The built-in tools, and what they share."""
