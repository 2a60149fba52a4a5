"""The log of unexpected failures."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path


def log_to(path: Path, *, verbose: bool = False) -> None:
    """Only the first call counts. `verbose` adds what Deskhand itself does, never what its libraries do."""
    handler = RotatingFileHandler(
        path, maxBytes=2_000_000, backupCount=2, encoding="utf-8", errors="backslashreplace", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("deskhand").setLevel(logging.INFO if verbose else logging.WARNING)
    logging.raiseExceptions = False  # a log that cannot be written is no reason for a traceback
