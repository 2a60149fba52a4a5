"""deskhand token and pair"""

import click

from deskhand.cli.text import print_table
from deskhand.core.errors import InputError
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.tokens import VARIABLE, given_token, own_token
from deskhand.store.devices import CODE_SECONDS, Devices


@click.command()
@click.option("--new", is_flag=True, help="Replace it. The old one stops working at once.")
def token(new: bool) -> None:
    """Print the server's token."""
    if new and given_token():
        raise InputError(f"The token comes from {VARIABLE}. Change it there.")
    with Runtime() as runtime:
        click.echo(given_token() or own_token(runtime, renew=new))


@click.command()
@click.option("--list", "listing", is_flag=True, help="List the paired devices.")
@click.option("--revoke", metavar="ID", help="Take a device's token away.")
def pair(listing: bool, revoke: str | None) -> None:
    """Print a one-time code, which another client swaps for a token of its own."""
    with Runtime() as runtime:
        devices = Devices(runtime.database)
        if revoke:
            if not devices.revoke(revoke):
                raise InputError(f"There is no device {revoke!r}. `deskhand pair --list` shows them.")
            click.echo("Revoked.")
        elif listing:
            rows = [(each.id, f"{each.created.astimezone():%Y-%m-%d %H:%M}", each.name) for each in devices.paired()]
            print_table(("ID", "Paired", "Name"), rows) if rows else click.echo("No device is paired.")
        else:
            click.echo(devices.new_code())
            click.echo(f"Enter this code in the other client within {CODE_SECONDS // 60} minutes.", err=True)
