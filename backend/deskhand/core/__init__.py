"""Messages, events and the agent loop. Knows no vendor, database or screen."""
