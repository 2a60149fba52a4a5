import json
from functools import cache

from flask import Response, current_app

from deskhand.core.messages import Json
from deskhand.server.routing import Api
from deskhand.system.lazy import load

api = Api("Documentation")


@cache
def _document() -> Json:
    document: Json = load("deskhand.server.openapi:document")(current_app.config["APIS"])
    return document


@api.get("/openapi.json", public=True, media="application/json")
def openapi() -> Response:
    """Give this document. It is also at /openapi.json."""
    return Response(json.dumps(_document()), content_type="application/json")


@api.get("/docs", public=True, media="text/html")
def reference() -> Response:
    """Show this document as a page."""
    return Response(load("deskhand.server.reference:page")(_document()), content_type="text/html; charset=utf-8")
