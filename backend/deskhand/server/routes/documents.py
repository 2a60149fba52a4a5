from deskhand.core.cancel import Cancel
from deskhand.core.errors import InputError
from deskhand.documents.limits import check_size
from deskhand.documents.model import Unreadable
from deskhand.documents.previews import DocumentPreview, preview_of
from deskhand.server.desk import Desk
from deskhand.server.paths import find_file
from deskhand.server.routing import CONVERSATION, Api, Name
from deskhand.store.conversations import Record
from deskhand.system.disk import read_patiently

api = Api("Documents")


@api.get(f"{CONVERSATION}/documents/<path:name>")
def preview_document(desk: Desk, record: Record, name: Name) -> DocumentPreview:
    """Give an attached or workspace Office, mail or PDF file as Markdown, or as sheets of cells."""
    path = find_file(desk, record, name)
    try:
        check_size(path.stat().st_size, path.name)
        return preview_of(read_patiently(path), path.name, Cancel())
    except Unreadable as error:
        raise InputError(str(error)) from None
