import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from deskhand.core.errors import NotFound
from deskhand.core.messages import Message, ToolCall, well_formed
from deskhand.server.desk import Desk
from deskhand.server.paths import ATTACHED, media_type, root_of
from deskhand.server.routing import CONVERSATION, Api, Name, Shape
from deskhand.store.conversations import Record
from deskhand.store.devices import digest
from deskhand.system.lazy import load

api = Api("Artifacts")

MOST_ARTIFACTS = 500
_EDITS = ("save", "append", "patch", "patch_anchored", "morph")
_KINDS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".diff", ".patch"), "diff"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".csv", ".tsv", ".json", ".parquet"), "dataset"),
    **dict.fromkeys((".gltf", ".glb", ".obj", ".stl", ".usdz"), "model3d"),
    ".pdf": "pdf",
}


class Source(Shape):
    type: Literal["workspace", "attachment", "external"]
    path: str
    url: None = None


class Provenance(Shape):
    message_index: int | None = None
    tool: str | None = None


class Preview(Shape):
    type: str


class Action(Shape):
    type: Literal["open_panel"] = "open_panel"
    panel: str = "artifacts"
    artifact_id: str


class Artifact(Shape):
    id: str
    title: str
    kind: str
    mime_type: str | None
    size: int
    created_at: datetime
    source: Source
    provenance: Provenance
    preview: Preview
    actions: list[Action]
    diff: str | None  # of a file that was there before, or that a later call changed


class Artifacts(Shape):
    artifacts: list[Artifact]


@api.get(f"{CONVERSATION}/artifacts")
def list_artifacts(desk: Desk, record: Record) -> Artifacts:
    """List the files that the conversation made or changed, by any tool or command, and its attachments.

    The newest 500 are given, newest first.
    """
    history = load("deskhand.runtime.changes:Changes")(desk.runtime, record.workspace, record.key)
    messages = desk.conversations.messages(record)
    calls = {call.id: (message, call) for message in messages for call in message.calls}
    # The record of changes is pruned in time, and an imported conversation has none, so edits' own words count too.
    makers = dict(_edited_by_name(messages, record.workspace))
    entries = [entry for turn in history.turns() for entry in turn.entries if not entry.undone_by]
    makers |= {Path(entry.change.path): calls.get(entry.call) for entry in entries if entry.change.after}
    attached = root_of(desk, record, "attachments")
    makers |= dict.fromkeys(attached.iterdir() if attached.is_dir() else ())
    found = [(path, status) for path in makers if (status := _file_status(path))]
    newest = sorted(found, key=lambda each: -each[1].st_mtime)[:MOST_ARTIFACTS]
    edited = {Path(entry.change.path) for entry in entries if entry.change.before} & {path for path, _ in newest}
    diffs = history.diffs(*edited) if edited else {}
    artifacts = []
    for path, status in newest:
        maker, diff = makers[path], diffs.get(path)
        if maker and not diff and not entries:
            diff = next(
                (r.diff for m in messages for r in m.results if r.call_id == maker[1].id and "--- a/" in r.diff), None
            )
        artifacts.append(_artifact(path, status, _source(path, record.workspace, attached), maker, diff))
    return Artifacts(artifacts=artifacts)


@api.get(f"{CONVERSATION}/artifacts/<artifact_id>")
def read_artifact(desk: Desk, record: Record, artifact_id: Name) -> Artifact:
    """Give one of them. An id stays the same for as long as the path does."""
    if found := next((each for each in list_artifacts(desk, record).artifacts if each.id == artifact_id), None):
        return found
    raise NotFound(f"There is no artifact {artifact_id}.")


def _edited_by_name(messages: list[Message], workspace: Path) -> Iterator[tuple[Path, tuple[Message, ToolCall] | None]]:
    worked = {result.call_id for message in messages for result in message.results if not result.is_error}
    for message in messages:
        for call in message.calls:
            path = Path(os.path.normpath(workspace / str(call.values.get("path", ""))))
            if call.id in worked and call.name in _EDITS and path.is_relative_to(workspace):
                yield path, (message, call)


def _file_status(path: Path) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        return path.lstat() if path.is_file() else None
    return None


def _source(path: Path, workspace: Path, attached: Path) -> Source:
    if path.parent == attached:
        return Source(type="attachment", path=f"{ATTACHED}/{path.name}")
    if path.is_relative_to(workspace):
        return Source(type="workspace", path=well_formed(path.relative_to(workspace).as_posix()))
    return Source(type="external", path=well_formed(str(path)))


def _artifact(
    path: Path, status: os.stat_result, source: Source, maker: tuple[Message, ToolCall] | None, diff: str | None
) -> Artifact:
    media, name = media_type(path.name), f"art_{digest(f'{source.type}:{source.path}')[:12]}"
    family = (media or "text").partition("/")[0]
    kind = _KINDS.get(path.suffix.lower()) or {"text": "other", "application": "binary"}.get(family, family)
    is_text = kind in ("markdown", "html", "diff", "dataset") or (media or "").startswith("text/")
    return Artifact(
        id=name,
        title=well_formed(path.name),
        kind=kind if kind in (*_KINDS.values(), "image", "audio", "video", "other") else "binary",
        mime_type=media,
        size=status.st_size,
        created_at=maker[0].created if maker else datetime.fromtimestamp(min(max(status.st_mtime, 0), 2**35), UTC),
        source=source,
        provenance=Provenance(message_index=maker[0].position, tool=maker[1].name) if maker else Provenance(),
        preview=Preview(
            type="text" if is_text else kind if kind in ("image", "audio", "video", "pdf", "model3d") else "none"
        ),
        actions=[Action(artifact_id=name)],
        diff=diff,
    )
