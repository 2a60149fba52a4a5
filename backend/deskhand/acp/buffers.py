"""The editor's unsaved text, for the file tools."""

import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from acp import RequestError, schema
from pydantic import ValidationError

from deskhand.acp.editor import Editor
from deskhand.core.errors import ToolError
from deskhand.system.disk import read_patiently
from deskhand.system.encoding import NotText, TextFile
from deskhand.tools.workspace import MAX_EDIT_BYTES

T = TypeVar("T")
_REPLY_SECONDS = 30
_RELOAD_SECONDS = 1  # for an editor to notice that a file has changed on disk


class EditorBuffers:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._can = editor, editor.abilities.fs or schema.FileSystemCapabilities()
        self._saved: dict[Path, int] = {}  # a hash of each buffer, from when it last had nothing unsaved

    def unsaved(self, path: Path) -> bytes | None:
        if not (self._can.read_text_file and (file := self._on_disk(path))):
            return None
        deadline = time.monotonic() + _RELOAD_SECONDS  # a log may never stop changing
        while (text := self._read(path)) not in (None, file.text):
            assert text is not None
            if hash(text) == self._saved.get(path):
                return None  # the user has typed nothing: the editor is behind a command or an undo
            if time.monotonic() > deadline or not 0 <= time.time() - path.stat().st_mtime < _RELOAD_SECONDS:
                return _encoded(file, text, path)
            time.sleep(_RELOAD_SECONDS / 5)
            file = self._on_disk(path) or file
        self._saved[path] = hash(file.text)
        return None

    def write(self, path: Path, data: bytes) -> None:
        editor = self._editor
        if not path.is_relative_to(editor.workspace):
            return
        try:
            text, name = TextFile.decode(data).text, editor.path_of(path)
        except NotText:
            return
        if self._can.write_text_file:
            self._answer(lambda: editor.connection.write_text_file(editor.session, name, text), path)
        if self._can.read_text_file and (now := self._read(path)) is not None:
            self._saved[path] = hash(now)

    def _on_disk(self, path: Path) -> TextFile | None:
        """Only for text files in the workspace. A link that is being moved or deleted may lead out of it."""
        try:
            is_ours = path.is_relative_to(self._editor.workspace) and not path.is_symlink()
            if is_ours and path.is_file() and path.stat().st_size <= MAX_EDIT_BYTES:
                return TextFile.decode(read_patiently(path))
        except (NotText, OSError):
            pass
        return None

    def _read(self, path: Path) -> str | None:
        editor = self._editor
        reply = self._answer(lambda: editor.connection.read_text_file(editor.session, editor.path_of(path)), path)
        return TextFile(reply.content.removeprefix("\ufeff")).text if reply else None

    def _answer(self, request: Callable[[], Awaitable[T]], path: Path) -> T | None:
        """None if the editor will not have the file, which then has no buffer."""
        reply = self._editor.ask(request)
        try:
            return reply.result(_REPLY_SECONDS)
        except (RequestError, ValidationError):
            return None
        except (TimeoutError, ConnectionError):
            reply.cancel()
            raise ToolError(f"The editor did not answer about {path.name}, which may have unsaved changes.") from None


def _encoded(file: TextFile, text: str, path: Path) -> bytes:
    try:
        return file.encode(text)
    except UnicodeEncodeError:
        raise ToolError(f"{path.name} has unsaved text that {file.encoding.name} cannot hold. Save it first.") from None
