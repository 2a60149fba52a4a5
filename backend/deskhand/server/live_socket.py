"""One WebSocket for every conversation's events. It resumes from a sequence number."""

import json
import socket
import time
from contextlib import closing, suppress
from typing import Any, Literal

from flask import Flask, g, request
from flask_sock import Sock
from wsproto.utilities import ProtocolError

from deskhand.core.errors import InputError
from deskhand.server.desk import Desk
from deskhand.server.routing import SOCKET_PATH, Shape
from deskhand.store.feed import Gap, Happening

HEARTBEAT_SECONDS = 10
_GOING_AWAY, _POLICY = 1001, 1008


class EventFrame(Shape):
    type: Literal["event"]
    seq: int
    conversation: str
    event: Happening


class StatusFrame(Shape):
    """`gap` means that events were missed: read everything again. `trouble` is a failure that could not be stored."""

    type: Literal["ready", "heartbeat", "gap", "trouble"]
    seq: int
    conversation: str | None = None
    error: str | None = None


def connect(desk: Desk) -> object:
    try:
        return _views.view_functions["_serve"](desk, g.holder)
    except ProtocolError as error:
        raise InputError(f"This is not a WebSocket handshake: {error}") from None


# flask-sock can only add its view to an application. This one holds it, so that it loads with the first socket.
_views = Flask(__name__, static_folder=None)


@Sock(_views).route(SOCKET_PATH)  # type: ignore[untyped-decorator]
def _serve(connection: Any, desk: Desk, holder: str) -> None:
    after = request.args.get("after", "")
    seq = int(after) if after.isdecimal() and len(after) < 18 else desk.hub.latest()
    try:
        connection.send(json.dumps({"type": "ready", "seq": seq}))
        while True:
            try:
                connection.close(*_follow(desk, connection, holder, seq))
                return
            except Gap:
                connection.send(json.dumps({"type": "gap", "seq": (seq := desk.hub.latest())}))
    except OSError:
        pass  # the client has gone
    finally:
        # Until its thread has taken the client's close, closing the socket would show there as a fault.
        connection.thread.join(2)
        with suppress(OSError):
            connection.sock.shutdown(socket.SHUT_RDWR)


def _follow(desk: Desk, connection: Any, holder: str, after: int) -> tuple[int, str]:
    """Return the code and the reason to close with."""
    beat, told = time.monotonic(), set[tuple[str, str]]()
    with closing(desk.hub.follow(after)) as batches:
        for items, seq in batches:
            if holder not in desk.keys.digests():
                return _POLICY, "The token was revoked."
            for item in items:
                head = f'"type":"event","seq":{item.seq},"conversation":{json.dumps(item.conversation)}'
                connection.send(f'{{{head},"event":{item.json}}}')
            troubles = set(desk.switchboard.unrecorded.copy().items())
            for conversation, error in troubles - told:
                connection.send(
                    json.dumps({"type": "trouble", "seq": seq, "conversation": conversation, "error": error})
                )
            told, is_asked = troubles, False
            while connection.receive(timeout=0) is not None:  # any frame asks for a heartbeat
                is_asked = True
            if is_asked or time.monotonic() > beat + HEARTBEAT_SECONDS:
                beat = time.monotonic()
                connection.send(json.dumps({"type": "heartbeat", "seq": seq}))
    return _GOING_AWAY, "The server is stopping."
