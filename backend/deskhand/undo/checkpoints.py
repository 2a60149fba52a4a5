"""A checkpoint before and after each step that can write."""

import os
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from deskhand.core.cancel import Cancel
from deskhand.core.errors import Cancelled, DeskhandError, explain
from deskhand.settings.config import UndoSettings
from deskhand.settings.paths import Home
from deskhand.system.disk import is_online_only
from deskhand.undo.claims import Claims
from deskhand.undo.copies import Copies
from deskhand.undo.journal import Journal
from deskhand.undo.snapshot import Snapshot, too_large
from deskhand.undo.state import HISTORY, ONLINE, Change, State
from deskhand.undo.survey import Scope, TooMany, survey


@dataclass
class Step:
    states: Mapping[str, State] = field(default_factory=dict)
    gaps: Mapping[str, str] = field(default_factory=dict)
    problem: str = ""  # why it has no checkpoint
    changes: list[Change] = field(default_factory=list)  # filled in when it ends

    @property
    def git_folders(self) -> list[Path]:
        return [Path(path) for path, why in self.gaps.items() if why == HISTORY and path.endswith(".git")]


class Checkpoints:
    def __init__(self, home: Home, journal: Journal, limits: UndoSettings, workspace: Path) -> None:
        self.journal, self.workspace = journal, workspace
        self._home, self._limits = home, limits
        self._skipped = {str(home.root), *limits.skip}
        self._claims = Claims(home.leases, journal, self._skipped)
        self._one_at_a_time = threading.RLock()
        self._copies: Copies | None = None
        self._whole: Snapshot | None = None
        self._too_large: str | None = None

    @property
    def copies(self) -> Copies:
        if not (self._copies and self._home.undo.exists()):
            self._close_store()
            self._copies = Copies(self._home.undo, self._limits)
        return self._copies

    def too_large(self) -> str:
        """Why this workspace as a whole cannot be covered, if so."""
        if self._too_large is None:
            self._too_large = "it is as large as a home folder" if Path.home().is_relative_to(self.workspace) else ""
            try:
                if not self._too_large:
                    survey(self._scope(None), {}, self._skipped)
            except TooMany as error:
                self._too_large = str(error)
        return self._too_large

    def gaps_in(self, paths: Sequence[str]) -> dict[str, str]:
        """What deleting these paths would lose for good. Dependencies can be installed again, so they are left out."""
        try:
            found = survey(Scope(paths), {}, self._skipped)
        except TooMany as error:
            return {paths[0]: str(error)}
        gaps = {path: why for path, why in found.sealed.items() if why == HISTORY}
        for path in (os.path.join(folder, name) for folder, listing in found.listings.items() for name in listing):
            with suppress(OSError):
                status = os.lstat(path)
                gaps[path] = (
                    too_large(self._limits, status.st_size) or ONLINE * is_online_only(status) or gaps.get(path, "")
                )
        return {path: why for path, why in gaps.items() if why}

    def warm_up(self, cancel: Cancel) -> None:
        """Take the first checkpoint ahead of need. A step reports whatever goes wrong here."""
        with suppress(Cancelled), self.step(None, None, cancel):
            pass

    def recover(self) -> None:
        """Close the steps that a crash left open."""
        with self._one_at_a_time:
            self._claims.close_crashed(self.copies)

    @contextmanager
    def step(
        self,
        turn: int | None,
        scope: Scope | None,
        cancel: Cancel,
        fetch: Collection[str] = (),
        call: str | None = None,
    ) -> Iterator[Step]:
        """Record what the block changes in a scope, or in the whole workspace. It runs even if that cannot be done."""
        step = Step()
        with ExitStack() as held:
            while not self._one_at_a_time.acquire(timeout=0.1):
                cancel.check()
            held.callback(self._one_at_a_time.release)
            cancel.check()
            with self._noting_failure(step, turn):
                if scope is None and (why := self.too_large()):
                    raise DeskhandError(why)
                snapshot = self._snapshot(scope)
                held.enter_context(self._claims.holding(snapshot, cancel))
                snapshot.refresh(cancel, fetch)
                self._claims.begin(snapshot, turn)
                step.states, step.gaps = snapshot.states, snapshot.gaps
            try:
                yield step
            finally:
                if turn and not step.problem:
                    with self._noting_failure(step, turn):
                        step.changes = snapshot.conclude()
                        self.journal.record(turn, step.changes, call=call)

    def close(self) -> None:
        with self._one_at_a_time:
            self._close_store()
            self._claims.close()

    def _close_store(self) -> None:
        if self._copies:
            self._copies.database.close()
        self._copies = self._whole = None

    def _scope(self, scope: Scope | None) -> Scope:
        return scope or Scope([str(self.workspace)], exact=True)

    def _snapshot(self, scope: Scope | None) -> Snapshot:
        """The workspace's lasts; any other serves one step."""
        copies = self.copies
        if scope:
            return Snapshot(copies, self._claims.owner, scope, self._skipped)
        self._whole = self._whole or Snapshot(copies, ascii(str(self.workspace)), self._scope(None), self._skipped)
        return self._whole

    @contextmanager
    def _noting_failure(self, step: Step, turn: int | None) -> Iterator[None]:
        try:
            yield
        except (DeskhandError, OSError) as error:
            step.problem = explain(error).rstrip(".")
            if turn:
                self.journal.note_problem(turn, step.problem)
