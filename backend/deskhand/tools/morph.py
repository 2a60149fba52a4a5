from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field

from deskhand.core.caller import Caller
from deskhand.core.cancel import Cancel
from deskhand.core.effects import Writes
from deskhand.core.errors import ToolError
from deskhand.core.tool import Arguments, Output, tool
from deskhand.core.vault import Vault
from deskhand.tools.edits import Edit, apply
from deskhand.tools.elision import refuse_elision
from deskhand.tools.workspace import Workspace


@dataclass(frozen=True)
class FastApply:
    """Opens the model that merges an edit into a file."""

    caller: Callable[[], Caller]


class MorphArgs(Arguments):
    path: str
    edit: str = Field(description="The changed lines, with `// ... existing code ...` for each span that stays.")
    instruction: str = Field("", description="What the edit does, in a sentence.")


@tool(effects=lambda args: [Writes(args.path)], body="edit")
def morph(args: MorphArgs, workspace: Workspace, model: FastApply, vault: Vault, cancel: Cancel) -> Output:
    """Make scattered changes to a file from a loose sketch, which a fast model merges in."""
    file, caller = workspace.read_text(args.path), model.caller()
    pieces = {"instruction": args.instruction, "code": vault.mask(file.text), "update": args.edit}
    request = "\n".join(f"<{tag}>{text}</{tag}>" for tag, text in pieces.items())
    reply = caller.complete("", request, caller.model.info.max_output, cancel)
    if reply.stop != "end" or not reply.text.strip():
        raise ToolError("The merged file came back empty or cut off, so nothing was changed. Use patch.")
    if workspace.read_text(args.path) != file:
        raise ToolError(f"{args.path} changed while the edit was being merged. Nothing was changed; read it again.")
    refuse_elision(file.text, reply.text, "Use patch.")
    merged = reply.text.rstrip("\n") + file.text[len(file.text.rstrip("\n")) :]
    return apply([Edit(workspace.resolve(args.path), file, merged)], "Merged the edit into", workspace, vault)
