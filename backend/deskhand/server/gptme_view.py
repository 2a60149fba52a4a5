"""Our conversations and calls, in the shapes that gptme's clients read."""

import json
from typing import Annotated

from pydantic import GetJsonSchemaHandler

from deskhand.core.messages import Json, ToolCall
from deskhand.core.requests import ApprovalNeeded, FormField, Question
from deskhand.server.desk import Desk
from deskhand.server.routing import Shape
from deskhand.store import tree
from deskhand.store.conversations import Record
from deskhand.store.gptme_format import FlatMessage, flatten_all
from deskhand.store.runs import RunState
from deskhand.system.lazy import load


class _DescribedAsFlat:
    def __get_pydantic_json_schema__(self, schema: object, handler: GetJsonSchemaHandler) -> Json:
        return FlatMessage.model_json_schema()


Flat = Annotated[Json, _DescribedAsFlat()]


class SessionState(Shape):
    id: str
    generating: bool
    last_error: str | None


class Log(Shape):
    id: str
    name: str
    workspace: str
    branch: str
    log: list[Flat]
    branches: dict[str, list[Flat]]
    session: SessionState | None
    total_messages: int
    has_more: bool
    before: int | None  # for the page before this one


class ChatConfig(Shape):
    name: str | None
    model: str | None
    tools: list[str]
    tool_format: str
    workspace: str
    system_prompt: str | None
    profile: str
    planning: bool
    stream: bool = True
    interactive: bool = True


class Config(Shape):
    chat: ChatConfig
    env: dict[str, str]
    mcp: Json


def log_of(desk: Desk, record: Record, limit: int | None = None, before: int | None = None) -> Log:
    """With a limit, each branch shows only as many."""
    with desk.runtime.database.snapshot() as connection:
        record = desk.conversations.read(connection, record.key)
        pages = {
            name: [node.message for node in tree.page(connection, leaf, limit or 2**31, before)]
            for name, leaf in tree.leaves(connection, record.key).items()
        }
    branches = {name: list(flatten_all(messages)) for name, messages in pages.items()}
    first = next((message.position for message in pages[record.branch]), 0)
    run, session = desk.switchboard.state(record), desk.sessions.of(record)
    return Log(
        id=record.id,
        name=record.title or record.id,
        workspace=str(record.workspace),
        branch=record.branch,
        log=branches[record.branch],
        branches=branches,
        session=SessionState(id=session.id, generating=is_generating(run), last_error=run.error) if session else None,
        total_messages=record.length,
        has_more=first > 0,
        before=first or None,
    )


def config_of(desk: Desk, record: Record) -> Config:
    desk.runtime.reload()
    settings, options = desk.runtime.settings, record.options
    profile = options.get("profile") or settings.profile
    tools = load("deskhand.runtime.toolset:under")(profile, options.get("tools") or (), desk.runtime)
    chat = ChatConfig(
        name=record.title or None,
        model=options.get("model") or desk.model or settings.model,
        tools=[tool.name for tool in tools],
        tool_format=options.get("tool_format") or settings.tool_format,
        workspace=str(record.workspace),
        system_prompt=options.get("system"),
        profile=profile,
        planning=options.get("planning", False),
    )
    return Config(chat=chat, env={}, mcp={"enabled": False, "auto_start": False, "servers": []})


def is_generating(run: RunState) -> bool:
    """To gptme, a run that waits for an approval is not."""
    return run.state == "running" or isinstance(run.request, Question)


def set_approval_aside(desk: Desk, record: Record) -> None:
    """A client of gptme may do something else instead of answering. That stops the run."""
    if isinstance(desk.switchboard.state(record).request, ApprovalNeeded):
        desk.switchboard.stop(record)


def body_of(tool_name: str) -> str | None:
    """The argument that gptme calls a tool's content."""
    return next((tool.body for tool in load("deskhand.runtime.toolset:BUILT_IN") if tool.name == tool_name), None)


def pending(call: ToolCall, *, auto_confirm: bool = False) -> Json:
    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    body = body_of(call.name)
    args = [text(value) for name, value in call.values.items() if name != body] if body else []
    content = text(call.values.get(body, "") if body else call.values)
    return {
        "tool_id": call.id,
        "tooluse": {"tool": call.name, "args": args, "content": content},
        "auto_confirm": auto_confirm,
    }


def elicitation(question: Question) -> Json:
    def form_field(field: FormField) -> Json:
        options = list(field.options) or None
        return {"name": field.name, "prompt": field.label, "type": field.kind, "options": options, "required": True}

    first, asked = question.fields[0], {"type": "elicit_pending", "elicit_id": question.id, "prompt": question.text}
    if first.label:
        return asked | {"elicit_type": "form", "fields": [form_field(field) for field in question.fields]}
    return asked | {"elicit_type": first.kind} | ({"options": list(first.options)} if first.options else {})
