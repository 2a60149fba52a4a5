"""deskhand import"""

from pathlib import Path

import click

from deskhand.cli.text import printable
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.transfer import import_gptme


@click.group("import")
def import_() -> None:
    """Bring in conversations from another program."""


@import_.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def gptme(folder: Path) -> None:
    """Import gptme's logs folder, usually ~/.local/share/gptme/logs. It is only read, and this is safe to repeat."""
    with Runtime() as runtime:
        report = import_gptme(runtime, folder)
    for problem in report.problems:
        click.echo(printable(problem), err=True)
    skipped = f" {len(report.problems)} skipped, as listed above." if report.problems else ""
    click.echo(
        f"Conversations: {report.added} imported, {report.updated} updated, {report.unchanged} unchanged.{skipped}"
    )
