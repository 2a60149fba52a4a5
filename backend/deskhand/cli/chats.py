"""deskhand chats"""

import sys
from pathlib import Path

import click

from deskhand.cli.text import json_option, print_json, print_table, printable
from deskhand.core.errors import InputError
from deskhand.core.messages import Json, said
from deskhand.runtime.runtime import Runtime
from deskhand.store.conversations import Record
from deskhand.store.gptme_format import flatten_all
from deskhand.store.inbox import Inbox
from deskhand.system.lazy import load
from deskhand.system.terminal import is_terminal

_limit = click.option(
    "-n", "--limit", type=click.IntRange(1, 10**9), default=20, show_default=True, help="At most this many."
)
_branch = click.option("--branch", help="A branch other than the current one.")
_id = click.argument("conversation", metavar="ID")


@click.group()
@click.pass_context
def chats(context: click.Context) -> None:
    """Work with stored conversations."""
    context.obj = context.with_resource(Runtime())


def _fields(record: Record) -> Json:
    own = {name: getattr(record, name) for name in ("id", "title", "workspace", "created", "updated")}
    return own | {"messages": record.length, "model": record.options.get("model")}


@chats.command("list")
@_limit
@json_option
@click.pass_obj
def list_(runtime: Runtime, limit: int, as_json: bool) -> None:
    """List conversations, newest first."""
    records = runtime.conversations.newest(limit)
    if as_json:
        print_json([_fields(record) for record in records])
    elif records:
        rows = [(r.id, f"{r.updated.astimezone():%Y-%m-%d %H:%M}", str(r.length), r.title) for r in records]
        print_table(("ID", "Updated", "Messages", "Title"), rows)
    else:
        click.echo("There are no conversations yet. Run `deskhand` to start one.")


@chats.command()
@click.argument("query", nargs=-1, required=True)
@_limit
@json_option
@click.pass_obj
def search(runtime: Runtime, query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find conversations with a message or title that has all these words."""
    found = runtime.conversations.search(" ".join(query), limit)
    if as_json:
        print_json([_fields(record) | {"passage": passage} for record, passage, _ in found])
        return
    for record, passage, _ in found:
        click.secho(printable(f"{record.id}  {record.title}"), bold=True)
        if passage:
            click.echo(printable(f"  {passage}"))
    if not found:
        click.echo(printable(f"No message contains {' '.join(query)!r}."))


@chats.command()
@_id
@_branch
@json_option
@click.pass_obj
def show(runtime: Runtime, conversation: str, branch: str | None, as_json: bool) -> None:
    """Print a conversation."""
    record = runtime.conversations.get(conversation)
    messages = runtime.conversations.messages(record, branch)
    branches = runtime.conversations.branches(record)
    if as_json:
        print_json(_fields(record) | {"branches": branches, "log": list(flatten_all(messages))})
    elif is_terminal(sys.stdout):
        render, console = load("deskhand.cli.render"), load("rich.console:Console")()
        console.print(render.plain(f"{record.title} · {record.workspace} · branches: {', '.join(branches)}", "bold"))
        for renderable in (renderable for message in messages for renderable in render.stored(message)):
            console.print(renderable)
    else:
        click.echo(load("deskhand.runtime.transfer:export_text")(runtime, record, "markdown", branch), nl=False)


@chats.command()
@_id
@click.argument("message")
@click.pass_obj
def send(runtime: Runtime, conversation: str, message: str) -> None:
    """Steer a running conversation, or leave a message for its next run."""
    if not message.strip():
        raise InputError("The message is empty.")
    Inbox(runtime.conversations, runtime.conversations.get(conversation)).post(said("user", message))
    click.echo("Sent. The agent reads it before its next step.")


@chats.command()
@_id
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice(["jsonl", "markdown", "html"]),
    help="Default: by the file's name, else markdown.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="A new file. Default: stdout.")
@_branch
@click.pass_obj
def export(runtime: Runtime, conversation: str, form: str | None, output: Path | None, branch: str | None) -> None:
    """Export a conversation as gptme JSONL, Markdown or HTML."""
    transfer, record = load("deskhand.runtime.transfer"), runtime.conversations.get(conversation)
    if output:
        transfer.export_file(runtime, record, output, form, branch)
        click.echo(f"Saved {output}")
    else:
        text = transfer.export_text(runtime, record, form or "markdown", branch)
        click.echo(printable(text) if is_terminal(sys.stdout) else text.encode(), nl=False)


@chats.command()
@_id
@click.argument("title")
@click.pass_obj
def rename(runtime: Runtime, conversation: str, title: str) -> None:
    """Give a conversation a new title. Its id stays."""
    runtime.conversations.rename(runtime.conversations.get(conversation), title)
    click.echo("Renamed.")


@chats.command()
@click.argument("conversations", nargs=-1, required=True, metavar="ID...")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.pass_obj
def delete(runtime: Runtime, conversations: tuple[str, ...], yes: bool) -> None:
    """Delete conversations for good."""
    records = [runtime.conversations.get(conversation) for conversation in dict.fromkeys(conversations)]
    if not yes and not is_terminal(sys.stdin):
        raise InputError("Deleting cannot be undone. Add -y to confirm.")
    for record in records:
        if yes or click.confirm(printable(f"Delete {record.id} ({record.title}) for good?")):
            runtime.delete(record)
            click.echo(printable(f"Deleted {record.id}."))
