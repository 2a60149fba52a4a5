"""The OpenAPI document as one page, with no script and nothing from elsewhere."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

from deskhand.core.messages import Json

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Deskhand's API</title><style>
:root { color-scheme: light dark; --muted: light-dark(#555C68, #A5ACB8); --line: light-dark(#DDE0E5, #343841) }
body { font: 15px/1.6 system-ui, sans-serif; max-width: 920px; margin: 32px auto; padding: 0 16px }
h2 { margin: 32px 0 8px } h3 { font-size: 15px; margin: 24px 0 4px } p { margin: 4px 0 }
code { font-size: 13px; overflow-wrap: anywhere }
details { border-top: 1px solid var(--line); padding: 8px 0 } summary { cursor: pointer }
details > :not(summary) { margin-left: 18px }
summary span { display: block; margin-left: 18px; color: var(--muted) }
summary b { display: inline-block; width: 56px }
td { padding: 0 16px 0 0; vertical-align: top } i { font: 13px system-ui; color: var(--muted); margin-left: 8px }
</style><h1>Deskhand's API</h1>
<p>Send <code>Authorization: Bearer TOKEN</code>. Every failure is a <a href="#Problem">Problem</a>.
The same as <a href="openapi.json">OpenAPI</a>.</p>"""


def page(document: Json) -> str:
    return "\n".join([_HEAD, *_routes(document), "<h2>Types</h2>", *_types(document)])


def _routes(document: Json) -> Iterator[str]:
    operations = [
        (method, path, each) for path, methods in document["paths"].items() for method, each in methods.items()
    ]
    order = list(dict.fromkeys(each["tags"][0] for *_, each in operations))
    operations.sort(key=lambda entry: order.index(entry[2]["tags"][0]))
    for tag, group in groupby(operations, lambda entry: entry[2]["tags"][0]):
        yield f"<h2>{escape(tag)}</h2>"
        for method, path, operation in group:
            rows = [
                (f"?{each['name']}", _described(each["schema"]))
                for each in operation["parameters"]
                if each["in"] == "query"
            ]
            parts = {"body": operation.get("requestBody", {}), "reply": next(iter(operation["responses"].values()))}
            for name, part in parts.items():
                rows += [(name, _content(*each)) for each in part.get("content", {}).items()]
            note = operation.get("description", "") + " It needs no token." * ("security" in operation)
            yield f"<details><summary><code><b>{method.upper()}</b>{escape(path)}</code>"
            yield f"<span>{_prose(operation['summary'])}</span></summary><p>{_prose(note)}</p>{_table(rows)}</details>"


def _types(document: Json) -> Iterator[str]:
    for name, schema in document["components"]["schemas"].items():
        required = schema.get("required", ())
        rows = [
            (key + "?" * (key not in required), _described(each)) for key, each in schema.get("properties", {}).items()
        ]
        yield f'<h3 id="{escape(name)}">{escape(name)}</h3><p>{_prose(schema.get("description", ""))}</p>{_table(rows)}'


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _described(schema: Json) -> str:
    return f"{_type(schema)} <i>{_prose(schema.get('description', ''))}</i>"


def _content(media: str, content: Json) -> str:
    return _type(content["schema"]) if media == "application/json" and content else escape(media)


def _table(rows: list[tuple[str, str]]) -> str:
    cells = (f"<tr><td><code>{escape(name)}</code><td><code>{kind}</code>" for name, kind in rows)
    return f"<table>{''.join(cells)}</table>"


def _type(schema: Json) -> str:
    if name := escape(schema.get("$ref", "").rpartition("/")[2]):
        return f'<a href="#{name}">{name}</a>'
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(map(_type, options))
    if values := schema.get("enum") or [schema["const"]] if "const" in schema or "enum" in schema else None:
        return " | ".join(escape(f'"{value}"') for value in values)
    if "items" in schema:
        return f"[{_type(schema['items'])}]"
    return escape(schema.get("title", "") if "properties" in schema else schema.get("type", "any"))
