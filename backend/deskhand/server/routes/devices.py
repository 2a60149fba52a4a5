from typing import Annotated

from flask import Response, g, jsonify, request
from pydantic import Field

from deskhand.core.errors import NotFound
from deskhand.server.desk import Desk
from deskhand.server.guard import COOKIE
from deskhand.server.keys import cookie_for
from deskhand.server.routing import PREFIX, Api, Done, Name, Shape
from deskhand.store.devices import CODE_SECONDS, Device

api = Api("Access")

_COOKIE_SECONDS = 24 * 3600


class Code(Shape):
    code: str
    expires_in: int


class Pairing(Shape):
    code: Annotated[str, Field(max_length=50)]
    name: Annotated[str, Field(min_length=1, max_length=100)] = "A device"


class Paired(Shape):
    id: str
    token: str


@api.post("/pairing-code")
def new_code(desk: Desk) -> Code:
    """Make a one-time code for another client. It replaces any earlier one."""
    return Code(code=desk.keys.devices.new_code(), expires_in=CODE_SECONDS)


@api.post("/pair", public=True)
def pair(desk: Desk, body: Pairing) -> Paired:
    """Swap a code for a token of your own. After five wrong codes in a minute, the reply is 429."""
    device_id, token = desk.keys.pair(body.code, body.name)
    return Paired(id=device_id, token=token)


@api.get("/devices")
def list_devices(desk: Desk) -> list[Device]:
    """List the paired devices."""
    return desk.keys.devices.paired()


@api.delete("/devices/<device_id>")
def revoke(desk: Desk, device_id: Name) -> Done:
    """Take a device's token away, and close its streams."""
    if not desk.keys.devices.revoke(device_id):
        raise NotFound(f"There is no device {device_id}.")
    return Done()


@api.post("/auth/cookie", media="application/json")
def set_cookie() -> Response:
    """Get a cookie that can read, for EventSource and images."""
    response, is_tls = jsonify(ok=True), request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(
        COOKIE, cookie_for(g.holder), _COOKIE_SECONDS, path=PREFIX, secure=is_tls, httponly=True, samesite="Strict"
    )
    return response


@api.delete("/auth/cookie", public=True, media="application/json")
def clear_cookie() -> Response:
    """Drop that cookie."""
    response = jsonify(ok=True)
    response.delete_cookie(COOKIE, PREFIX)
    return response
