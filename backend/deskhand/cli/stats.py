"""deskhand stats"""

import time

import click

from deskhand.cli.text import json_option, print_json, print_table
from deskhand.core.messages import Json
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.wording import describe_cost
from deskhand.store.ledger import Totals


@click.command()
@click.option("--days", type=click.IntRange(1, 100_000), help="Only the last so many days.")
@json_option
def stats(days: int | None, as_json: bool) -> None:
    """Show tokens and cost by model. Input includes what was read from a cache."""
    since = time.time() - days * 86400 if days else 0
    with Runtime() as runtime:
        by_model, sessions = runtime.ledger.by_model(since=since), runtime.ledger.conversation_count(since)
    total = sum(by_model.values(), Totals())
    if as_json:
        models = [
            {"model": name, "requests": t.requests, "cost": t.cost, "tokens": _tokens(t)}
            for name, t in by_model.items()
        ]
        print_json(
            {
                "total_sessions": sessions,
                "total_cost": total.cost,
                "total_tokens": _tokens(total),
                "avg_cost_per_session": total.cost / max(sessions, 1),
                "unpriced_requests": total.unpriced,
                "days": days,
                "by_model": models,
            }
        )
        return
    rows = [
        (
            name,
            *(f"{n:,}" for n in (t.requests, t.prompt_tokens, t.cache_read_tokens, t.output_tokens)),
            describe_cost(t),
        )
        for name, t in (*by_model.items(), (f"All ({sessions:,} conversation{'s' * (sessions != 1)})", total))
    ]
    print_table(("Model", "Requests", "Input", "Cached", "Output", "Cost"), rows)


def _tokens(totals: Totals) -> Json:
    counts = {"input": totals.prompt_tokens, "output": totals.output_tokens}
    return {"total": sum(counts.values()), **counts, "cache_read": totals.cache_read_tokens}
