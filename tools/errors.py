"""Failures whose message is safe to show to the model and in the channel."""

from typing import Literal

Failure = Literal["missing", "refused", "invalid", "timeout", "down", "cancelled"]


class ToolError(Exception):
    """A tool call failed. "missing" covers forbidden objects too: the two must look alike."""

    def __init__(self, kind: Failure, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class SetupError(Exception):
    """An operator's or admin's input is wrong. The message names the cause and the fix."""


def not_read_only() -> ToolError:
    return ToolError("refused", "Only a SELECT can be run: the data is read-only.")


def cancelled() -> ToolError:
    return ToolError("cancelled", "The query was cancelled.")
