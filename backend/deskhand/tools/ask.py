from pydantic import Field

from deskhand.core.cancel import Cancel
from deskhand.core.errors import ToolError
from deskhand.core.requests import FormField, Question
from deskhand.core.tool import Arguments, Progress, tool
from deskhand.core.vault import Vault


class Entry(Arguments):
    name: str
    options: list[str] = Field([])
    secret: bool = False


class AskArgs(Arguments):
    question: str
    options: list[str] = Field([], description="For a choice.")
    secret: bool = Field(False, description="For a password: you get a variable that stands for it.")
    fields: list[Entry] = Field([], description="For a form with several answers.")


@tool(effects=lambda args: [])
def ask(args: AskArgs, progress: Progress, vault: Vault, cancel: Cancel) -> str:
    """Ask the user, when you cannot go on without their answer."""
    if not progress.attended:
        raise ToolError("No one is here to answer. Choose what is most sensible, and say what you assumed.")
    entries = args.fields or [Entry(name="answer", options=args.options, secret=args.secret)]
    if len({entry.name for entry in entries}) < len(entries):
        raise ToolError("Each field needs a name of its own.")
    question = Question(args.question, tuple(_field(entry, labelled=bool(args.fields)) for entry in entries))
    progress.emit(question)
    if (answers := question.wait(cancel)) is None:
        return "The user chose not to answer."
    given = [(entry, answers.get(entry.name, "")) for entry in entries]
    lines = [f"{entry.name}: {vault.keep(entry.name, text) if entry.secret else text}" for entry, text in given]
    if any(entry.secret for entry in entries):
        lines.append("Use a secret as an environment variable in shell and ipython, or as it stands in a file's text.")
    return "\n".join(lines)


def _field(entry: Entry, *, labelled: bool) -> FormField:
    label = entry.name if labelled else ""
    if entry.secret:
        return FormField(entry.name, label, "secret")
    return FormField(entry.name, label, "choice" if entry.options else "text", tuple(entry.options))
