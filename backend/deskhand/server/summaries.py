"""A conversation as one row of a list."""

from collections.abc import Sequence
from typing import Literal

from deskhand.server.desk import Desk
from deskhand.server.routing import Shape
from deskhand.store import tree
from deskhand.store.conversations import Record
from deskhand.store.ledger import Totals

_PREVIEW = 100


class Summary(Shape):
    id: str
    name: str
    created: float
    modified: float
    last_updated: float
    messages: int
    message_count: int
    branches: int
    workspace: str
    model: str | None
    last_message_role: str | None
    last_message_preview: str | None
    pinned: bool
    archived: bool
    state: Literal["idle", "running", "waiting", "failed"]
    total_cost: float
    total_input_tokens: int
    total_output_tokens: int
    total_cache_read_tokens: int


def summarise(desk: Desk, records: Sequence[Record], *, detail: bool = False) -> list[Summary]:
    """Without detail, the totals are zero."""
    summaries = []
    with desk.runtime.database.snapshot() as connection:
        for record in records:
            last = next((node.message for node in tree.page(connection, record.leaf, 1)), None)
            totals = sum(desk.runtime.ledger.by_model(conversation=record.key).values() if detail else (), Totals())
            summary = Summary(
                id=record.id,
                name=record.title or record.id,
                created=record.created.timestamp(),
                modified=record.updated.timestamp(),
                last_updated=record.updated.timestamp(),
                messages=record.length,
                message_count=record.length,
                branches=len(tree.leaves(connection, record.key)),
                workspace=str(record.workspace),
                model=record.options.get("model"),
                last_message_role=last.role.replace("tool", "system") if last else None,
                last_message_preview=" ".join(last.text[: _PREVIEW * 2].split())[:_PREVIEW]
                if last and not last.hidden
                else None,
                pinned=record.pinned,
                archived=record.archived,
                state=desk.switchboard.runs.state(connection, record).state,
                total_cost=totals.cost,
                total_input_tokens=totals.prompt_tokens,
                total_output_tokens=totals.output_tokens,
                total_cache_read_tokens=totals.cache_read_tokens,
            )
            summaries.append(summary)
    return summaries
