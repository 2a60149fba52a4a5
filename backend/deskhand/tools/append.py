from deskhand.core.tool import Arguments
from deskhand.tools.edits import Edit, edit_tool
from deskhand.tools.workspace import Workspace


class AppendArgs(Arguments):
    path: str
    content: str


@edit_tool("Appended to", body="content")
def append(args: AppendArgs, workspace: Workspace) -> list[Edit]:
    """Add lines to the end of an existing file."""

    def extended(text: str) -> str:
        apart = not text or text.endswith("\n") or args.content.startswith(("\n", "\r\n"))
        return text + ("" if apart else "\n") + args.content

    return [Edit.of(workspace, args.path, extended)]
