from deskhand.core.errors import ToolError
from deskhand.core.tool import Arguments
from deskhand.tools.edits import Edit, edit_tool
from deskhand.tools.elision import refuse_elision
from deskhand.tools.workspace import Workspace


class SaveArgs(Arguments):
    path: str
    content: str


@edit_tool("Saved", body="content")
def save(args: SaveArgs, workspace: Workspace) -> list[Edit]:
    """Create a text file, or replace all of one. To change part of a file, use patch."""
    path = workspace.resolve(args.path)
    if not path.exists():
        return [Edit(path, None, args.content)]
    file = workspace.read_text(args.path)
    if workspace.changed_since_seen(path):
        raise ToolError(f"{args.path} has changed since you read it, perhaps by the user's hand. Read it again first.")
    refuse_elision(file.text, args.content, "Use patch to change part of a file, or send all of it.")
    return [Edit(path, file, args.content)]
