"""A conversation is titled at once from its first words, and by a model in the background."""

import logging
import threading
from dataclasses import replace
from textwrap import shorten

from deskhand.core.cancel import Cancel
from deskhand.core.errors import Cancelled, DeskhandError
from deskhand.runtime.models import Models
from deskhand.runtime.runtime import Runtime
from deskhand.store.conversations import Record

log = logging.getLogger(__name__)

INSTRUCTIONS = "Give this request a title of two to six words, in its own language. Reply with the title alone."
_LONGEST = 70


def first_words(text: str) -> str:
    short = shorten(text[:500], _LONGEST, placeholder="…")
    return short if short != "…" else text[:_LONGEST]  # one long word, or a script without spaces


class Titler:
    def __init__(self, runtime: Runtime, models: Models) -> None:
        self._runtime, self._models = runtime, models
        self._cancel = Cancel()
        self._tried: set[int] = set()

    def start(self, record: Record, request: str, model: str) -> None:
        if self._runtime.settings.titles and request and not record.title_is_final and record.key not in self._tried:
            self._tried.add(record.key)
            threading.Thread(target=self._title, args=(record, request, model), daemon=True).start()

    def close(self) -> None:
        """Never waits: the first words will do."""
        self._cancel.set()

    def _title(self, record: Record, request: str, model: str) -> None:
        try:
            name = self._runtime.providers.choose(self._runtime.settings.title_model or model)
            caller = replace(self._models.caller(name, "title"), retries=0)
            limit = 30 if caller.model.info.reasoning == "none" else 1000  # thinking counts as output
            reply = caller.complete(INSTRUCTIONS, request[:2000], limit, self._cancel)
            title = reply.text.strip().strip("\"'#*. ")
            if reply.stop == "end" and 0 < len(title) <= _LONGEST and "\n" not in title:
                self._runtime.conversations.suggest_title(record, title, final=True)
        except Cancelled:
            pass
        except DeskhandError as error:
            log.warning("No title for %s: %s", record.id, error)
