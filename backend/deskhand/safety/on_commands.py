"""Judges running a command, and says how it is to run."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from deskhand.core.effects import Runs
from deskhand.safety.confining import confinement
from deskhand.safety.findings import PLANNING, Finding, Level, from_rules, guardrail
from deskhand.safety.harmless import Reading
from deskhand.safety.on_files import may_read, objections
from deskhand.safety.rulebook import REMOVERS, Rulebook, prefix_for
from deskhand.safety.scripts import Command, Words, hosts_in, plain_commands, possible_commands, program, redirections
from deskhand.safety.terms import READ_ONLY, Terms
from deskhand.settings.rules import Rule
from deskhand.system.paths import on_another_computer, real
from deskhand.system.sandbox.choice import Sandbox
from deskhand.system.sandbox.confinement import Confinement, Kind

_MOST_PATHS = 300  # to judge against the rules
_MOST_MATCHES = 10_000
_MOST_FOLDERS = 8
_MOVERS = ("mv", "move", "move-item")
_COPIERS = ("cp", "copy", "copy-item")
_GOES_TO = ("cd", "pushd", "set-location", "push-location")
_KILLS_BY_NAME = re.compile(
    r"\b(pkill|killall)\b|\btaskkill\b.*/im\b|\b(stop-process|spps|kill)\b.*-(process)?name\b|\|\s*stop-process\b",
    re.IGNORECASE,
)
_FETCHERS = {"curl", "wget", "invoke-webrequest", "iwr", "invoke-restmethod", "irm", "gh", "lynx", "w3m", "http"}
_LOOPBACK = {"localhost", "127.0.0.1", "[::1]"}


@dataclass(frozen=True)
class CommandCase:
    terms: Terms
    runs: Runs
    sandbox: Sandbox

    @property
    def only_reads(self) -> bool:
        return self._unexplained == []

    @property
    def may_write(self) -> bool:
        return bool(self.confinement.writable) if self.confinement else not self.only_reads

    @cached_property
    def confinement(self) -> Confinement | None:
        """None if it runs unconfined. What is taken to only read is held to that, so it needs no checkpoint."""
        if not self._is_for_the_sandbox or (self.runs.outside and not self.terms.planning and not self.only_reads):
            return None
        writing = self.terms.base == "workspace" and not self.terms.planning and not self.only_reads
        return self._working(writing=True) if writing else self.reading_confinement

    @property
    def reading_confinement(self) -> Confinement | None:
        return self._working(writing=False)

    @cached_property
    def leaves_the_sandbox(self) -> bool:
        """There is one, and this runs without it."""
        return self._is_for_the_sandbox and not self.confinement and bool(self.reading_confinement)

    @property
    def kind(self) -> Kind | None:
        return self.sandbox.kind(self.confinement) if self.confinement else None

    @property
    def fetches(self) -> bool:
        """Whether its output may be a stranger's words."""
        hosts = hosts_in(self.runs.command)
        is_local = bool(hosts) and hosts <= _LOOPBACK
        return not self.confinement and not is_local and any(program(words[0]) in _FETCHERS for words in self._possible)

    @property
    def deletes(self) -> list[Path]:
        """What it names to delete, or to write over. A link stands for itself."""
        names: list[str] = []
        for words, folder in self._placed:
            if program(words[0]) in (*REMOVERS, "unlink", "shred"):
                names += _named(words[1:], folder)
            elif program(words[0]) in (*_MOVERS, *_COPIERS) and "-n" not in words:
                names += filter(os.path.isfile, _named(words[-1:], folder))
        parts = map(os.path.split, dict.fromkeys(names))
        return [real(Path(above, name)) if name in ("", ".", "..") else real(above) / name for above, name in parts]

    def is_allowed_by(self, book: Rulebook) -> bool:
        commands = self._unexplained
        return bool(commands) and all(book.allows_command(each.words, self.runs.language) for each in commands or ())

    def findings(self) -> Iterator[Finding]:
        book, language = self.terms.book, self.runs.language
        yield from from_rules(rule for words in self._possible for rule in book.against_command(words, language))
        if self.confinement:
            yield Finding(Level.FREE, f"It runs in the sandbox ({self.kind}).")
        elif self.only_reads:
            yield Finding(Level.FREE, "It is known to only read.")
        elif self.terms.planning:
            yield PLANNING
        else:
            yield from self._guardrails()
            yield self._unconfined()

    def _guardrails(self) -> Iterator[Finding]:
        """With no sandbox to hold it to the rules, its own words are all that there is to go by."""
        terms, since = self.terms, self.terms.book_since_untrusted
        yield from from_rules(rule for host in hosts_in(self.runs.command) for rule in terms.book.against_host(host))
        arguments = dict.fromkeys((word, folder) for words, folder in self._placed for word in words[1:])
        named = (name for word, folder in arguments for name in _named([word], folder))
        for path in map(real, islice(named, _MOST_PATHS)):
            yield from objections(terms, path, writing=False, whole=False)
        for path, whole in islice(self._writes(), _MOST_PATHS):
            yield from from_rules(terms.book.against_path(path, writing=True, whole=whole))
        if terms.holds_untrusted and not (self.is_allowed_by(since) or since.allows_tool()):
            yield terms.sending(self._for_chat)
        if _KILLS_BY_NAME.search(self.runs.command) and not self.is_allowed_by(terms.book):
            yield guardrail("It ends processes by name, so it may end other programs of yours.")

    def _writes(self) -> Iterator[tuple[Path, bool]]:
        """What its words say that it changes, and whether with all beneath it."""
        redirected = redirections(self.runs.command, self.runs.language)
        targets = [(name, folder) for folder in {folder for _, folder in self._placed} for name in redirected]
        targets += [(words[-1], folder) for words, folder in self._placed if program(words[0]) in (*_MOVERS, *_COPIERS)]
        for name, folder in targets:
            if not on_another_computer(name, folder):
                yield real(folder / os.path.expanduser(name)), False
        yield from ((path, True) for path in self.deletes)
        for words, folder in self._placed:
            if program(words[0]) in _MOVERS:
                yield from ((real(name), True) for name in _named(words[1:-1], folder))

    def _unconfined(self) -> Finding:
        terms, uncovered = self.terms, "Undo covers only the workspace."
        if self.is_allowed_by(terms.book) or (terms.book.allows_tool() and not self.leaves_the_sandbox):
            return Finding(Level.FREE, "A rule allows it.")
        here = {"workspace": str(terms.places.workspace)}  # `make install` means something else in each folder
        for_good = tuple(rule.model_copy(update=here) for rule in self._prefixes)
        if not self.leaves_the_sandbox:
            return terms.asking(f"No sandbox limits it. {uncovered}", self._for_chat, for_good)
        why = f"The agent's reason: {self.runs.outside}" if self.runs.outside else f"({self.sandbox.problem})"
        reason = f"It would run outside the sandbox, with all of your access. {uncovered} {why}"
        if terms.base == "read-only":
            return Finding(Level.PERSONAL, f"{READ_ONLY} {reason}", self._for_chat)
        return Finding(Level.PERSONAL, reason, self._for_chat, for_good)

    @property
    def _is_for_the_sandbox(self) -> bool:
        return self.runs.confinable and (self.terms.base != "full" or self.terms.planning)

    @property
    def _for_chat(self) -> tuple[Rule, ...]:
        return self._prefixes if self.leaves_the_sandbox or self.terms.base == "read-only" else self.terms.whole_tool

    @cached_property
    def _prefixes(self) -> tuple[Rule, ...]:
        rules = tuple(Rule(action="allow", command=prefix_for(each.words)) for each in self._unexplained or ())
        return rules if self.is_allowed_by(Rulebook(rules, self.terms.tool, self._folder)) else ()

    @property
    def _folder(self) -> Path:
        return real(self.runs.folder) if self.runs.folder else self.terms.places.workspace

    @cached_property
    def _possible(self) -> list[Words]:
        return list(possible_commands(self.runs.command, self.runs.language))

    @cached_property
    def _placed(self) -> list[tuple[Words, Path]]:
        """Each command, with each folder that it may run in. In a line that is not plain, a cd may not last."""
        placed, folders = [], [self._folder]
        for words in self._possible:
            placed += [(words, folder) for folder in folders]
            if program(words[0]) in _GOES_TO:
                entered = [real(name) for name in _named(words[1:], folders[-1]) if os.path.isdir(name)][:1]
                folders = entered if entered and self._unexplained is not None else [*folders, *entered]
                folders = list(dict.fromkeys(folders))[:_MOST_FOLDERS]
        return list(dict.fromkeys(placed))

    @cached_property
    def _unexplained(self) -> list[Command] | None:
        """The commands that are not known to only read. None if the line is too clever to tell."""
        if (commands := plain_commands(self.runs.command, self.runs.language)) is None:
            return None
        reading = Reading(self.runs.language, self.terms.places.workspace, partial(may_read, self.terms))
        return reading.unexplained(commands, self._folder)

    def _working(self, *, writing: bool) -> Confinement | None:
        limits = confinement(self.terms.places, self.terms.book, writing=writing, enforcing=self.terms.enforcing)
        return limits if self.sandbox.kind(limits) else None


def _named(words: Iterable[str], folder: Path) -> Iterator[str]:
    """The existing paths that these words name, as they stand or as patterns."""
    pieces = (piece for word in words for piece in (word, *re.split(r"[<>=@,]|^-\w+:", word)))
    homed = (re.sub(r"^\$(HOME|env:USERPROFILE)\b", "~", piece, flags=re.IGNORECASE) for piece in pieces)
    for name in map(os.path.expanduser, dict.fromkeys(homed)):
        if name and not on_another_computer(name, folder):
            for pattern in {name, glob.escape(name)}:
                yield from islice(glob.iglob(os.path.join(glob.escape(str(folder)), pattern)), _MOST_MATCHES)
