"""Runs the server until it is told to stop."""

import logging
import threading
from collections.abc import Callable

from deskhand.server.app import make_app
from deskhand.server.desk import Desk
from deskhand.server.gateway import HttpServer
from deskhand.system.signals import on_stop_signals

log = logging.getLogger(__name__)


def serve(desk: Desk, host: str, port: int, ready: Callable[[str], None]) -> None:
    """`ready` gets the address, once requests are taken."""
    server, stop = HttpServer(host, port, make_app(desk)), threading.Event()
    on_stop_signals(lambda number: stop.set())
    port = server.listen()
    desk.switchboard.mark_crashed()
    for work in (server.serve, desk.keep_up):
        threading.Thread(target=work, daemon=True).start()
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    ready(address := f"http://{f'[{shown}]' if ':' in shown else shown}:{port}")
    log.info("Serving at %s", address)
    while not stop.wait(0.2):  # Windows delivers Ctrl+C only between waits
        pass
    desk.close()
    log.info("Stopped")
