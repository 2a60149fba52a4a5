"""What all agents in a process share: the data folder, settings, store and providers."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Self

from deskhand.core.errors import DeskhandError, explain
from deskhand.providers.registry import Providers
from deskhand.settings.config import load_settings
from deskhand.settings.paths import Home
from deskhand.settings.secrets import Secrets
from deskhand.store.conversations import Conversations, Record
from deskhand.store.database import Database
from deskhand.store.lease import lease
from deskhand.store.ledger import Ledger
from deskhand.system.blobs import Blobs


class Runtime:
    def __init__(self, home: str | Path | None = None) -> None:
        self.home = Home.find(home)
        try:
            self.home.create()
        except OSError as error:
            raise DeskhandError(
                f"Cannot make the data folder. {explain(error)} Set DESKHAND_HOME to another."
            ) from None
        self.secrets = Secrets(self.home.secrets)
        self.reload()
        self.database = Database(self.home.database)
        self.blobs = Blobs(self.home.blobs)
        self.conversations = Conversations(self.database, self.blobs)
        self.ledger = Ledger(self.database)

    def reload(self) -> None:
        self.settings = load_settings(self.home.config)
        self.providers = Providers(self.settings, self.secrets)

    def log_to_file(self) -> None:
        handler = RotatingFileHandler(self.home.log, maxBytes=2_000_000, backupCount=2, encoding="utf-8", delay=True)
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")

    def delete(self, record: Record) -> None:
        """Refuses a conversation that is running."""
        with lease(self.home.leases, record):
            self.conversations.delete(record)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
