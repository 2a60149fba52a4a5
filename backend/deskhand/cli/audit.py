"""deskhand audit"""

from dataclasses import asdict
from textwrap import indent

import click

from deskhand.cli.text import json_option, print_json, printable
from deskhand.runtime.runtime import Runtime

_COLOURS = {"allowed": "green", "approved": "cyan", "unanswered": "yellow", "refused": "red", "denied": "red"}


@click.command()
@click.argument("conversation", metavar="[ID]", required=False)
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=50, show_default=True, help="The last so many.")
@json_option
def audit(conversation: str | None, limit: int, as_json: bool) -> None:
    """Show what the gate decided of each call, and why."""
    with Runtime() as runtime:
        key = runtime.conversations.get(conversation).key if conversation else None
        decisions = runtime.permissions.decisions(limit, key)
    if as_json:
        print_json([asdict(decided) for decided in decisions])
        return
    for decided in decisions:
        outcome = click.style(f"{decided.outcome:<10}", fg=_COLOURS[decided.outcome])
        subject = printable(f"{decided.tool}  {decided.conversation}")
        click.echo(f"{decided.at.astimezone():%Y-%m-%d %H:%M:%S}  {outcome}  {subject}")
        click.echo(indent(printable("\n".join(decided.effects)), "    "), nl=bool(decided.effects))
        click.secho(indent(printable(decided.reason), "    "), dim=True)
    if not decisions:
        click.echo("No calls have been made yet.")
