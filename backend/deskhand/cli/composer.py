"""The input line, which stays open under a run's live output."""

from collections.abc import Callable
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer
from prompt_toolkit.filters import Condition, has_completions
from prompt_toolkit.formatted_text import AnyFormattedText
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.styles import Style

KEYS = "Enter sends · Ctrl+J adds a line · @ attaches a file · Ctrl+C stops · Ctrl+D leaves · /help"


def composer(
    *,
    message: Callable[[], AnyFormattedText],
    placeholder: Callable[[], str],
    completer: Completer,
    history: Path,
    in_dialog: Callable[[], bool],
    is_secret: Callable[[], bool],
    submit: Callable[[str], None],
    interrupt: Callable[[], bool],
) -> PromptSession[str]:
    """`interrupt` tells whether there was a run to stop."""
    keys = KeyBindings()

    @keys.add("enter", filter=Condition(lambda: not session.app.layout.is_searching))
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.text.endswith("\\") and not in_dialog():
            buffer.text = buffer.text[:-1] + "\n"
            buffer.cursor_position = len(buffer.text)
            return
        text = buffer.text
        buffer.reset(append_to_history=bool(text.strip()) and not in_dialog())  # answers may be secret
        submit(text)

    @keys.add("tab", filter=Condition(lambda: not in_dialog()))
    def complete(event: KeyPressEvent) -> None:
        # Not the default, which is lost when it lands during the look-up that typing started.
        buffer = event.current_buffer
        if not (buffer.complete_state and buffer.complete_state.current_completion):
            found = list(completer.get_completions(buffer.document, CompleteEvent(completion_requested=True)))
            if len(found) == 1:
                buffer.apply_completion(found[0])
                return
        buffer.complete_next() if buffer.complete_state else buffer.start_completion(insert_common_part=True)

    @keys.add("c-j")
    @keys.add("escape", "enter")
    def add_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-c")
    @keys.add("<sigint>")
    def stop(event: KeyPressEvent) -> None:
        if is_secret() | (not interrupt()):
            event.current_buffer.reset()

    @keys.add("escape", filter=~has_completions)
    def escape(event: KeyPressEvent) -> None:
        stop(event) if is_secret() else interrupt()

    session: PromptSession[str] = PromptSession(
        message,
        placeholder=lambda: [("class:hint", placeholder())],
        multiline=True,
        prompt_continuation="  ",
        is_password=Condition(is_secret),
        completer=completer,
        complete_while_typing=Condition(lambda: not in_dialog() and session.default_buffer.text[:1] == "/"),
        reserve_space_for_menu=0,
        history=FileHistory(history),
        enable_open_in_editor=True,
        key_bindings=keys,
        style=Style.from_dict({"hint": "ansibrightblack"}),
        erase_when_done=True,
        input=create_input(always_prefer_tty=True),  # stdin may have been a pipe
    )
    session.app.min_redraw_interval = 0.04
    return session
