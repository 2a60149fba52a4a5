"""The operating system and the network. All code that differs by platform is here."""
