"""One conversation, its model and its tools, ready to run. Every front end drives one of these."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Self, Unpack

from deskhand.core import loop
from deskhand.core.budget import Budget
from deskhand.core.cancel import Cancel
from deskhand.core.compaction import summarise
from deskhand.core.errors import Cancelled, DeskhandError, InputError
from deskhand.core.events import Event, MessageAdded, Notice, RunEnded
from deskhand.core.hooks import HookChain
from deskhand.core.messages import Message
from deskhand.core.model import Prompt, ToolFormat
from deskhand.core.replier import Replier
from deskhand.core.tool import Tool
from deskhand.core.toolbox import Toolbox
from deskhand.providers.text_calls import TextCalls
from deskhand.runtime import toolset
from deskhand.runtime.attachments import Files, compose, missed_mentions
from deskhand.runtime.changes import Changes
from deskhand.runtime.instructions import Instructions
from deskhand.runtime.models import Models
from deskhand.runtime.options import Options, find_conversation, find_workspace
from deskhand.runtime.references import check_references
from deskhand.runtime.runtime import Runtime
from deskhand.runtime.titles import Titler, first_words
from deskhand.runtime.trust import untrusted_warning
from deskhand.runtime.warden import Warden
from deskhand.runtime.workbench import Workbench
from deskhand.store.chat import Chat
from deskhand.store.lease import lease
from deskhand.store.ledger import Totals
from deskhand.tools.morph import FastApply
from deskhand.tools.outputs import MAX_CHARACTERS
from deskhand.tools.workspace import Workspace
from deskhand.undo.report import count_files


class Agent:
    """Use it as a context manager: closing it ends the processes that its tools started."""

    def __init__(self, runtime: Runtime | None = None, /, **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Agent has no option {', '.join(sorted(unknown))}")
        with ExitStack() as closers:
            self._configure(runtime or closers.enter_context(Runtime()), options)
            self._closers = closers.pop_all()
        self._models = Models(self.runtime, self._bench.vault, lambda: self.chat.record.key)
        self._titler = Titler(self.runtime, self._models)
        self._hooks = HookChain(options.get("hooks", ()))
        self._budgets: dict[str, Budget] = {}
        self._warned: set[str] = set()
        self._context: dict[str, str] = {}  # context_cmd's output, kept so that the prompt's prefix stays the same
        self._cancel, self._closing = Cancel(), Cancel()
        for close in (self._drop_if_unused, self._models.close, self._titler.close, self._bench.close):
            self._closers.callback(close)
        self._closers.callback(lambda: self._hooks.session_ended(self.id))
        self._hooks.session_started(self.id)

    def _configure(self, shared: Runtime, options: Options) -> None:
        record = find_conversation(shared, options)
        stored = record.options if record else {}
        self.workspace = find_workspace(options, record)
        self.runtime = shared.within(self.workspace)
        settings, conversations = self.runtime.settings, self.runtime.conversations
        self.attended = options.get("attended", False)
        self._system = options.get("system") or stored.get("system")
        self._tool_format: ToolFormat = options.get("tool_format") or stored.get("tool_format") or settings.tool_format
        self._bench = Workbench(self.runtime, self.workspace)
        profile = options.get("profile") or stored.get("profile") or settings.profile
        check_references(self.runtime, profile, options.get("extra_tools", ()))
        planning = options.get("plan") or stored.get("planning", False)
        self._warden = Warden(
            self.runtime, self._bench, lambda: self.chat, profile, planning, options.get("approve", False)
        )
        self._tool_choices = toolset.combined(stored.get("tools") or (), options.get("tools") or ())
        self._extra_tools = options.get("extra_tools", ())
        self.tools = self._select_tools()
        is_new_profile = profile != stored.get("profile")
        model = options.get("model") or (is_new_profile and self._warden.profile.model) or stored.get("model")
        self.model = self.runtime.providers.choose(model)
        max_steps, max_cost = (
            options.get("max_steps") or settings.max_steps,
            options.get("max_cost") or settings.max_cost,
        )
        self.limits = loop.Limits(lambda: self.spent.cost, max_steps, max_cost)
        self._throwaway = record is None and not options.get("name")
        self.chat = Chat(conversations, record or conversations.create(options.get("name"), self.workspace, {}))
        if record and is_new_profile:
            self._warden.switch_profile(profile)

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

    @property
    def profile(self) -> str:
        return self._warden.profile_name

    @property
    def planning(self) -> bool:
        return self._warden.planning

    @property
    def changes(self) -> Changes:
        """What this conversation did to files, to list, undo and redo."""
        return Changes(self.runtime, self.workspace, self.chat.record.key)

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

    def switch_profile(self, name: str) -> None:
        self._warden.switch_profile(name)
        self.tools = self._select_tools()
        self._remember()
        if model := self._warden.profile.model:
            self.switch_model(model)

    def switch_planning(self, planning: bool) -> None:
        self._warden.switch_planning(planning)
        self._remember()

    def approve_plan(self, amendment: str = "") -> Iterator[Event]:
        """Stop planning, and carry out the plan that the model last gave."""
        last = next((message for message in reversed(self.messages) if message.role == "assistant"), None)
        if not (self.planning and last and last.text.strip() and not last.calls and last.stop == "end"):
            raise InputError("There is no plan to approve. /plan TASK asks for one.")
        self.switch_planning(False)
        # As part of the request, the plan outlasts compaction word for word.
        amended = f"\n\nWith this change: {amendment}" if amendment.strip() else ""
        return self.run(f"Carry out this plan.\n\n{last.text.strip()}{amended}")

    def describe_commands(self) -> str:
        """Which sandbox is in force, in a sentence."""
        return self._warden.describe_commands()

    def prepare(self) -> None:
        """Do slow first things ahead of the first run, as while the user types. The run reports any failure."""
        with suppress(DeskhandError):
            self._models.caller(self.model)
        if self._warden.profile.base != "read-only" and any(tool.name in ("shell", "ipython") for tool in self.tools):
            self._bench.checkpoints.warm_up(self._closing)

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
            "refused": "The provider stopped the reply under its content policy.",
            "empty": f"The model gave no answer in {loop.MOST_BLANKS} tries.",
        }[ended.reason]

    def close(self) -> None:
        self.interrupt()
        self._closing.set()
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
        self.runtime.reload()
        self._remember()
        yield from loop.close_open_calls(self.chat)
        yield from map(MessageAdded, self.chat.take_inbox())
        if message:
            yield MessageAdded(self.chat.commit(message))
            yield from map(Notice, missed_mentions(message.text, self.workspace))
        requests = [message.text for message in self.chat.messages if message.role == "user"] or [""]
        self._bench.recorder.begin_turn(self.chat.record.key, first_words(requests[-1].partition("\n")[0]))
        if not self.chat.record.title:
            self.runtime.conversations.suggest_title(self.chat.record, first_words(requests[0]), final=False)
        warnings = untrusted_warning(self.runtime)
        replier = self._replier(warnings)
        yield from (Notice(warning) for warning in warnings if warning not in self._warned)
        self._warned.update(warnings)
        self._require_price()
        for event in loop.run(self.chat, replier, self._toolbox(), self.limits, cancel):
            # A script that has its answer exits at once, so a title would be paid for and never arrive.
            if isinstance(event, MessageAdded) and event.message.stop and (event.message.calls or self.attended):
                self._titler.start(self.chat.record, requests[0], self.model)
            elif isinstance(event, RunEnded):
                yield from self._closing_notices(event)
            yield event

    def _closing_notices(self, ended: RunEnded) -> Iterator[Notice]:
        if changes := self._bench.recorder.changes():
            how = "/undo takes that back, and /changes lists it" if self.attended else "`deskhand undo` takes that back"
            yield Notice(f"{count_files(changes)} changed. {how}.")
        if self.planning and ended.reason == "answered":
            how = "/plan approve" if self.attended else f'deskhand -n --name {self.id} "/plan approve"'
            yield Notice(f"Nothing is changed while planning. Reply to amend the plan, or go on with: {how}")

    def _replier(self, warnings: list[str] | None = None) -> Replier:
        settings, caller = self.runtime.settings, self._models.caller(self.model)
        info = caller.model.info
        if self._tool_format != "tool" or not self.tools or not info.native_calls:
            caller = replace(caller, model=TextCalls(caller.model, "xml" if self._tool_format == "xml" else "markdown"))
        instructions = self._instructions()
        system = self._bench.vault.mask(instructions.text())
        if warnings is not None:
            warnings += instructions.warnings
        specs = [tool.spec for tool in self.tools]
        base = Prompt(system, (), 0, specs, settings.thinking, settings.temperature, read_blob=self.chat.read_blob)
        budget = self._budgets.setdefault(self.model, Budget.of(info, settings.compact_at))
        self._bench.outputs.limit = min(MAX_CHARACTERS, max(info.context // 2, 2500))  # an eighth of the window
        return Replier(self.chat, caller, budget, base, self._hooks)

    def _instructions(self) -> Instructions:
        runtime, bench = self.runtime, self._bench
        command = runtime.folder_config.project.context_cmd if runtime.is_trusted else ""
        if command and command not in self._context:
            self._context[command] = bench.shell.run(
                command, self._warden.permit_for_context(), 60, str, self._cancel
            ).text
        shell = bench.shell.program.description if any(tool.name == "shell" for tool in self.tools) else None
        return Instructions(
            runtime, self.workspace, self._system, shell, self._context.get(command, ""), self._warden.instructions
        )

    def _select_tools(self) -> list[Tool]:
        return toolset.under(self._warden.profile, self._tool_choices, self.runtime.settings, self._extra_tools)

    def _toolbox(self) -> Toolbox:
        providers, morph_model = self.runtime.providers, self.runtime.settings.morph_model
        workspace = Workspace(self.workspace, self.chat)
        services = {
            **self._bench.services,
            Workspace: workspace,
            FastApply: FastApply(lambda: self._models.caller(providers.choose(morph_model), "morph")),
        }
        bench, gate = self._bench, self._warden.gate(workspace)
        return Toolbox(self.tools, services, gate, self._hooks, bench.vault, bench.outputs.shorten, self.attended)

    def _message(self, text: str, files: Files) -> Message:
        workspace, window = Workspace(self.workspace, self.chat), lambda: self._models.info(self.model).context
        return compose(
            self._hooks.prompt_submitted(text), files, workspace, self.runtime.blobs, self._bench.outputs, window
        )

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
            "profile": self.profile,
            "planning": self.planning,
        }
        self.runtime.conversations.configure(self.chat.record, self.workspace, options)

    def _drop_if_unused(self) -> None:
        with suppress(DeskhandError):
            if self._throwaway and not self.runtime.conversations.get(self.id).length and not self.chat.has_mail():
                self.runtime.delete(self.chat.record)
