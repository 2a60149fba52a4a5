"""deskhand serve"""

import re

import click

from deskhand.core.errors import InputError
from deskhand.providers.vendors import all_vendors
from deskhand.runtime.runtime import Runtime
from deskhand.server import serving
from deskhand.server.desk import Desk
from deskhand.system.lazy import load
from deskhand.system.log import log_to


def _split(values: tuple[str, ...]) -> list[str]:
    return [word.strip().rstrip("/") for value in values for word in value.split(",") if word.strip()]


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=5700, show_default=True, help="0 takes a free one.")
@click.option("-m", "--model", metavar="VENDOR/MODEL", help="The model of new conversations.")
@click.option("-t", "--tools", multiple=True, metavar="LIST", help="The only tools that conversations may have.")
@click.option("--cors-origin", multiple=True, metavar="ORIGIN", help="A web page that may use the server.")
@click.option("--allowed-host", multiple=True, metavar="NAME", help="A name by which the server is reached.")
def serve(
    host: str,
    port: int,
    model: str | None,
    tools: tuple[str, ...],
    cors_origin: tuple[str, ...],
    allowed_host: tuple[str, ...],
) -> None:
    """Serve the API for apps and scripts. `deskhand token` shows the token that it needs."""
    with Runtime() as runtime:
        log_to(runtime.home.server_log, verbose=True)
        if model and (vendor := model.partition("/")[0]) not in all_vendors(runtime.settings.providers):
            runtime.providers.vendor(vendor)  # for its error
        if tools:
            load("deskhand.runtime.toolset:select")(tools, runtime.settings)
        runtime.tool_limit, own = tools, runtime.settings.server
        origins, hosts = _split((*own.cors_origins, *cors_origin)), _split((*own.allowed_hosts, *allowed_host, host))
        if wrong := [origin for origin in origins if not re.fullmatch(r"[a-z][\w+.-]*://[^/*\s]+", origin)]:
            raise InputError(f"{wrong[0]} is not an origin. Name each in full, as in http://localhost:5173.")
        settings = own.model_copy(update={"cors_origins": origins, "allowed_hosts": hosts})
        serving.serve(Desk(runtime, settings, model), host, port, lambda url: click.echo(f"Deskhand is ready at {url}"))
