"""Running a part of a job as a DBOS step, so that after a restart it goes on from where it was."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from dbos import DBOS
from dbos import error as dbos_error

from bot.slack.api import ShuttingDown
from bot.state.database import STATE_DOWN

log = logging.getLogger(__name__)
Value = TypeVar("Value")


class StepFailed(Exception):
    """DBOS stores a step's exception, whose message can quote a row. So it is given this one."""


@dataclass(frozen=True)
class Steps:
    pause: Callable[[float], None]  # Raises `ShuttingDown` once the bot has stopped.
    draining: Callable[[], bool]

    def run(self, name: str, work: Callable[[], Value], attempts: int = 1) -> Value:
        """Do the work and store its output, which must be JSON; or return what it gave before."""

        def logged() -> Value:
            try:
                return self.retrying(work)
            except Exception:
                log.exception("step failed", extra={"step": name})
                raise StepFailed("see the log") from None

        self.pause(0)
        try:
            return DBOS.run_step(
                {"name": name, "retries_allowed": attempts > 1, "max_attempts": attempts}, logged
            )
        except (dbos_error.DBOSException, *STATE_DOWN) as error:
            if self.draining() or isinstance(error, STATE_DOWN):
                raise ShuttingDown from None  # No failure of the job, which will be resumed.
            raise

    def retrying(self, action: Callable[[], Value]) -> Value:
        """Wait out a failure of the state database. The action must be safe to repeat."""
        while True:
            try:
                return action()
            except STATE_DOWN as error:
                log.warning("state database unavailable", exc_info=error)
                self.pause(1)
