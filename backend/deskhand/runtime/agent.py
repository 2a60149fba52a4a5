"""One conversation, its model and its tools, ready to run. Every front end drives one of these."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, Unpack

from deskhand.core import loop
from deskhand.core.budget import Budget
from deskhand.core.cancel import Cancel
from deskhand.core.compaction import summarise
from deskhand.core.errors import Cancelled, DeskhandError, InputError
from deskhand.core.events import Event, MessageAdded, Notice, RunEnded
from deskhand.core.hooks import HookChain
from deskhand.core.messages import File, Message, Text
from deskhand.core.model import Prompt, ToolFormat
from deskhand.core.replier import Replier
from deskhand.core.toolbox import Toolbox
from deskhand.providers.text_calls import TextCalls
from deskhand.runtime import toolset
from deskhand.runtime.attachments import Attachment, mentioned
from deskhand.runtime.instructions import Instructions
from deskhand.runtime.models import Models
from deskhand.runtime.options import Options, find_conversation, find_workspace
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.titles import Titler, first_words
from deskhand.runtime.workbench import Workbench
from deskhand.safety.gate import Gate
from deskhand.store.chat import Chat
from deskhand.store.lease import lease
from deskhand.store.ledger import Totals
from deskhand.tools.morph import FastApply
from deskhand.tools.outputs import MAX_CHARACTERS
from deskhand.tools.workspace import Workspace

Files = Iterable[str | Path | Attachment]


class Agent:
    """Use it as a context manager: closing it ends the processes that its tools started."""

    def __init__(self, runtime: Runtime | None = None, /, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Agent has no option {', '.join(sorted(unknown))}")
        with ExitStack() as closers:
            self.runtime = runtime or closers.enter_context(Runtime())
            self._configure(options)
            self._closers = closers.pop_all()
        self._bench = Workbench(self.runtime, self.workspace)
        self._models = Models(self.runtime, self._bench.vault, lambda: self.chat.record.key)
        self._titler = Titler(self.runtime, self._models)
        self._gate = Gate(options.get("approve", False))
        self._hooks = HookChain(options.get("hooks", ()))
        self._budgets: dict[str, Budget] = {}
        self._warned: set[str] = set()
        self._cancel = Cancel()
        for close in (self._drop_if_unused, self._models.close, self._titler.close, self._bench.close):
            self._closers.callback(close)
        self._closers.callback(lambda: self._hooks.session_ended(self.id))
        self._hooks.session_started(self.id)

    def _configure(self, options: Options) -> None:
        settings, conversations = self.runtime.settings, self.runtime.conversations
        record = find_conversation(self.runtime, options)
        stored = record.options if record else {}
        self.workspace = find_workspace(options, record)
        self.attended = options.get("attended", False)
        self._system = options.get("system") or stored.get("system")
        self._tool_format: ToolFormat = options.get("tool_format") or stored.get("tool_format") or settings.tool_format
        self._tool_choices = list(options.get("tools") or stored.get("tools") or ())
        self.tools = toolset.select(self._tool_choices or settings.tools, settings, options.get("extra_tools", ()))
        self.model = self.runtime.providers.choose(options.get("model") or stored.get("model"))
        max_steps, max_cost = (
            options.get("max_steps") or settings.max_steps,
            options.get("max_cost") or settings.max_cost,
        )
        self.limits = loop.Limits(lambda: self.spent.cost, max_steps, max_cost)
        self._throwaway = record is None and not options.get("name")
        self.chat = Chat(conversations, record or conversations.create(options.get("name"), self.workspace, {}))

    @property
    def id(self) -> str:
        return self.chat.record.id

    @property
    def messages(self) -> list[Message]:
        """The whole current branch, summarised messages included."""
        return self.runtime.conversations.messages(self.runtime.conversations.get(self.id))

    @property
    def spent(self) -> Totals:
        """Since this agent was opened."""
        return self._models.spent

    def run(self, prompt: str = "", files: Files = ()) -> Iterator[Event]:
        """Add a message, if one is given, and work until the model answers. Raises DeskhandError."""
        message = self._message(prompt, files) if prompt or files else None
        return self._exclusively(lambda cancel: self._turn(message, cancel))

    def ask(self, prompt: str, files: Files = ()) -> str:
        """Run, and return the final answer. Raises DeskhandError if the run ends without one."""
        if self.attended:
            raise InputError("An attended agent has questions to be answered. Use run.")
        for event in self.run(prompt, files):
            if isinstance(event, RunEnded) and event.reason != "answered":
                raise DeskhandError(self.describe_ending(event))
        return self.chat.messages[-1].text

    def send(self, text: str, files: Files = ()) -> None:
        """Steer the run at its next tool boundary, from any thread. With no run, it waits for the next."""
        self.chat.post(self._message(text, files))

    def interrupt(self) -> None:
        """Stop the run, from any thread. What the model had said is kept."""
        self._cancel.set()

    def retry(self) -> Iterator[Event]:
        """Answer the last user message again. The old answer stays, on a branch of its own."""

        def again(cancel: Cancel) -> Iterator[Event]:
            messages = self.messages
            if not (asked := [message.position for message in messages if message.role == "user"]):
                raise InputError("There is nothing to retry yet.")
            if asked[-1] + 1 < len(messages):
                yield Notice(f"The earlier answer is kept as the branch {self.chat.rewind(asked[-1] + 1)}.")
            yield from self._turn(None, cancel)

        return self._exclusively(again)

    def compact(self) -> Iterator[Event]:
        """Summarise the older messages now."""

        def shrink(cancel: Cancel) -> Iterator[Event]:
            replier = self._replier()
            before = replier.used()
            with suppress(Cancelled):
                done = yield from summarise(self.chat, replier.caller, replier.budget, cancel)
                yield Notice(
                    f"From about {before:,} tokens to {replier.used():,}." if done else "Nothing was compacted."
                )

        return self._exclusively(shrink)

    def fork(self, name: str | None = None) -> None:
        """Go on in a copy of this conversation."""
        conversations = self.runtime.conversations
        fork = conversations.fork(conversations.get(self.id), name)
        self._drop_if_unused()
        self.chat = Chat(conversations, fork)

    def switch_branch(self, branch: str) -> None:
        with lease(self.runtime.home.leases, self.chat.record):
            self.chat.switch(branch)

    def switch_model(self, name: str) -> None:
        chosen = self.runtime.providers.choose(name)
        self._models.caller(chosen)  # a missing key shows now, not at the next message
        self.model = chosen
        self._remember()

    def prepare(self) -> None:
        """Load the model's SDK ahead of the first run, as while the user types. The run reports any failure."""
        with suppress(DeskhandError):
            self._models.caller(self.model)

    def context(self) -> tuple[int, int]:
        """The next request's size, and the model's window, in tokens."""
        self.chat.refresh()
        replier = self._replier()
        return replier.used(), replier.budget.window

    def describe_ending(self, ended: RunEnded) -> str:
        return {
            "answered": "Done.",
            "interrupted": "Interrupted.",
            "max_steps": f"Stopped at the limit of {self.limits.max_steps} steps.",
            "max_cost": f"Stopped at the cost limit: ${self.spent.cost:.4f} of ${self.limits.max_cost} is spent.",
            "cut_off": "The reply was cut off before its end.",
        }[ended.reason]

    def close(self) -> None:
        self.interrupt()
        self._closers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _exclusively(self, work: Callable[[Cancel], Iterator[Event]]) -> Iterator[Event]:
        cancel = self._cancel = Cancel()  # made now, so that an interrupt before the first event is not lost

        def events() -> Iterator[Event]:
            with lease(self.runtime.home.leases, self.chat.record):
                self.chat.refresh()
                steps = work(cancel)
                try:
                    for event in steps:  # noqa: UP028 (`yield from` would close the steps before they are cancelled)
                        yield event
                except GeneratorExit:
                    cancel.set()
                    with suppress(DeskhandError):
                        list(steps)  # a consumer that walks away has interrupted; store what that leaves
                    raise
                finally:
                    cancel.set()

        return events()

    def _turn(self, message: Message | None, cancel: Cancel) -> Iterator[Event]:
        if not (message or self.chat.messages or self.chat.has_mail()):
            raise InputError("There is nothing to do. Give a prompt.")
        self._remember()
        yield from loop.close_open_calls(self.chat)
        yield from map(MessageAdded, self.chat.take_inbox())
        if message:
            yield MessageAdded(self.chat.commit(message))
        request = next((message.text for message in self.chat.messages if message.role == "user"), "")
        if not self.chat.record.title:
            self.runtime.conversations.suggest_title(self.chat.record, first_words(request), final=False)
        warnings: list[str] = []
        replier = self._replier(warnings)
        yield from (Notice(warning) for warning in warnings if warning not in self._warned)
        self._warned.update(warnings)
        self._require_price()
        for event in loop.run(self.chat, replier, self._toolbox(), self.limits, cancel):
            # A script that has its answer exits at once, so a title would be paid for and never arrive.
            if isinstance(event, MessageAdded) and event.message.stop and (event.message.calls or self.attended):
                self._titler.start(self.chat.record, request, self.model)
            yield event

    def _replier(self, warnings: list[str] | None = None) -> Replier:
        settings, caller = self.runtime.settings, self._models.caller(self.model)
        info = caller.model.info
        if self._tool_format != "tool" or not self.tools or not info.native_calls:
            caller = replace(caller, model=TextCalls(caller.model, "xml" if self._tool_format == "xml" else "markdown"))
        shell = self._bench.shell.program.description if any(tool.name == "shell" for tool in self.tools) else None
        instructions = Instructions(self.workspace, self.runtime.home.root, self._system, settings.instructions, shell)
        system = self._bench.vault.mask(instructions.text())
        if warnings is not None:
            warnings += instructions.warnings
        specs = [tool.spec for tool in self.tools]
        base = Prompt(system, (), 0, specs, settings.thinking, settings.temperature, read_blob=self.chat.read_blob)
        budget = self._budgets.setdefault(self.model, Budget.of(info, settings.compact_at))
        self._bench.outputs.limit = min(MAX_CHARACTERS, max(info.context // 2, 2500))  # an eighth of the window
        return Replier(self.chat, caller, budget, base, self._hooks)

    def _toolbox(self) -> Toolbox:
        providers, morph_model = self.runtime.providers, self.runtime.settings.morph_model
        services = {
            **self._bench.services,
            Workspace: Workspace(self.workspace, self.chat),
            FastApply: FastApply(lambda: self._models.caller(providers.choose(morph_model), "morph")),
        }
        bench = self._bench
        return Toolbox(self.tools, services, self._gate, self._hooks, bench.vault, bench.outputs.shorten, self.attended)

    def _message(self, text: str, files: Files) -> Message:
        text = self._hooks.prompt_submitted(text)
        given = [f if isinstance(f, Attachment) else Attachment.read(self.workspace / f, os.fspath(f)) for f in files]
        attachments = {each.path or id(each): each for each in (*given, *mentioned(text, self.workspace))}.values()
        parts = [attachment.part(self.runtime.blobs) for attachment in attachments]
        for attachment in attachments:
            if attachment.path:
                Workspace(self.workspace, self.chat).note_seen(attachment.path)
        # Together, attached text gets at most about half of the window.
        room = max(self._models.info(self.model).context * 2 // max(len(parts), 1), 2500) if parts else 0
        shorten, mask = self._bench.outputs.shorten, self._bench.vault.mask
        fitted = (replace(p, text=shorten(mask(p.text), room)) if isinstance(p, File) else p for p in parts)
        return Message("user", (Text(mask(text)), *fitted))

    def _require_price(self) -> None:
        vendor = self.runtime.providers.vendor(self.model.partition("/")[0])
        if self.limits.max_cost and not (self._models.info(self.model).prices or vendor.reports_cost):
            where = f'[models."{self.model}"] in {self.runtime.home.config}'
            raise InputError(f"A cost limit needs this model's price. Set input_price and output_price under {where}.")

    def _remember(self) -> None:
        options = {
            "model": self.model,
            "tool_format": self._tool_format,
            "system": self._system,
            "tools": self._tool_choices,
        }
        self.runtime.conversations.configure(self.chat.record, self.workspace, options)

    def _drop_if_unused(self) -> None:
        with suppress(DeskhandError):
            if self._throwaway and not self.runtime.conversations.get(self.id).length and not self.chat.has_mail():
                self.runtime.delete(self.chat.record)
