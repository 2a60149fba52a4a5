"""deskhand trust"""

import sys
from pathlib import Path

import click

from deskhand.cli.text import printable
from deskhand.core.errors import InputError
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.trust import describe_wants, set_trust
from deskhand.settings.project import FolderConfig
from deskhand.system.paths import real
from deskhand.system.terminal import is_terminal


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--remove", is_flag=True, help="Stop trusting it.")
def trust(folder: Path, yes: bool, remove: bool) -> int:
    """Let a folder's own config run commands, choose providers and allow things, until that config changes."""
    folder = real(folder)
    with Runtime() as runtime:
        if remove:
            set_trust(runtime, folder, None)
            click.echo(printable(f"{folder} is not trusted."))
            return 0
        config = FolderConfig.read(folder)
        if not config.wants:
            click.echo(printable(f"{folder} has no config that needs trust."))
            return 0
        click.echo(printable(f"The config in {folder} asks for:\n{describe_wants(config)}"))
        if not (yes or is_terminal(sys.stdin)):
            raise InputError("It is not trusted yet. Add -y to confirm.")
        if not (yes or click.confirm("Trust it?")):
            return 1
        set_trust(runtime, folder, config)
    click.echo("Trusted, until these settings change.")
    return 0
