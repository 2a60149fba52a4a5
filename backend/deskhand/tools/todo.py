from typing import Literal

from deskhand.core.tool import Arguments, Output, tool

_MARKS = {"pending": "[ ]", "doing": "[>]", "done": "[x]"}


class Item(Arguments):
    text: str
    status: Literal["pending", "doing", "done"] = "pending"


class TodoArgs(Arguments):
    items: list[Item]


@tool(effects=lambda args: [])
def todo(args: TodoArgs) -> Output:
    """Keep a list of steps for a longer task. Send the whole list each time."""
    lines = [f"{_MARKS[item.status]} {item.text}" for item in args.items]
    return Output("\n".join(lines) or "The list is empty.", lasting=True)
