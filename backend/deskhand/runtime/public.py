"""Everything that `deskhand` exports. A name here is a promise: it keeps working in every later release."""

from deskhand.core.cancel import Cancel
from deskhand.core.effects import Acts, Reaches, Reads, Runs, Writes
from deskhand.core.errors import DeskhandError, Fault, InputError, ProviderError, ToolError
from deskhand.core.events import (
    CallDelta,
    Event,
    GenerationStarted,
    MessageAdded,
    Notice,
    ReasoningDelta,
    Retrying,
    RunEnded,
    RunStarted,
    TextDelta,
    ToolOutput,
    ToolStarted,
)
from deskhand.core.hooks import Hooks
from deskhand.core.messages import Message, ToolCall, ToolResult
from deskhand.core.model import Prompt
from deskhand.core.requests import ApprovalNeeded, Decision, Question
from deskhand.core.tool import Arguments, Output, Progress, Tool, tool
from deskhand.runtime.agent import Agent
from deskhand.runtime.changes import Changes
from deskhand.runtime.runtime import Runtime
from deskhand.tools.workspace import Workspace

__all__ = [
    "Acts", "Agent", "ApprovalNeeded", "Arguments", "CallDelta", "Cancel", "Changes", "Decision", "DeskhandError",
    "Event", "Fault", "GenerationStarted", "Hooks", "InputError", "Message", "MessageAdded", "Notice", "Output",
    "Progress", "Prompt", "ProviderError", "Question", "Reaches", "Reads", "ReasoningDelta", "Retrying", "RunEnded",
    "RunStarted", "Runs", "Runtime", "TextDelta", "Tool", "ToolCall", "ToolError", "ToolOutput", "ToolResult",
    "ToolStarted", "Workspace", "Writes", "tool",
]  # fmt: skip
