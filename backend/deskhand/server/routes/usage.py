import os
import time
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from flask import Response
from pydantic import Field

from deskhand.server.desk import Desk
from deskhand.server.routing import CONVERSATION, Api, BranchName, ConversationId, Name, Shape
from deskhand.store.conversations import Record
from deskhand.store.ledger import Totals
from deskhand.system.lazy import load

api = Api("Usage, import and export")

_FILES = {
    "jsonl": ("application/x-ndjson", "jsonl"),
    "markdown": ("text/markdown", "md"),
    "html": ("text/html", "html"),
}


class UsageQuery(Shape):
    conversation: ConversationId | None = None
    days: int | None = Field(None, ge=1, le=100_000)


class UsageReport(Shape):
    total: Totals
    by_model: dict[str, Totals]
    by_day: dict[str, Totals]  # the server's own days


class ImportRequest(Shape):
    path: Name = Field(description="gptme's logs folder, on the server's computer.")


class Imported(Shape):
    added: int
    updated: int
    unchanged: int
    problems: list[str]


class ExportQuery(Shape):
    format: Literal["jsonl", "markdown", "html"] = "markdown"
    branch: BranchName | None = None


@api.get("/usage")
def usage(desk: Desk, query: UsageQuery) -> UsageReport:
    """Give tokens and cost, of all conversations or of one."""
    key = desk.conversations.get(query.conversation).key if query.conversation else None
    since, ledger = time.time() - query.days * 86400 if query.days else 0, desk.runtime.ledger
    by_model, by_day = ledger.by_model(conversation=key, since=since), ledger.by_day(conversation=key, since=since)
    return UsageReport(total=sum(by_model.values(), Totals()), by_model=by_model, by_day=by_day)


@api.post("/import/gptme")
def import_gptme(desk: Desk, body: ImportRequest) -> Imported:
    """Bring in gptme's conversations. It is safe to repeat."""
    report = load("deskhand.runtime.transfer:import_gptme")(desk.runtime, Path(os.path.expanduser(body.path)))
    return Imported(**vars(report))


@api.get(f"{CONVERSATION}/export", media="*/*")
def export(desk: Desk, record: Record, query: ExportQuery) -> Response:
    """Give a conversation as a file."""
    text = load("deskhand.runtime.transfer:export_text")(desk.runtime, record, query.format, query.branch)
    media, suffix = _FILES[query.format]
    disposition = f"attachment; filename*=UTF-8''{quote(record.id, safe='')}.{suffix}"
    return Response(text, content_type=f"{media}; charset=utf-8", headers={"Content-Disposition": disposition})
