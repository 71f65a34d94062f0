"""The steps that a job has finished, so that after a restart it goes on from where it was.

Their order, names and outputs are a stored format, since new code takes up old code's jobs.
They are rows of our own, so they serve both queues, at a fraction of a DBOS step's CPU.
"""

from collections.abc import Callable

from bot.jobs.engine import Engine
from bot.state.work import Job, load_steps, save_step
from tools.results import Json


class Overtaken(BaseException):
    """Another process has taken this step, or ended the job. That is no failure of the job."""


class Journal:
    def __init__(self, engine: Engine, job: Job) -> None:
        self.engine = engine
        self.job = job
        self._stored = engine.persistently(lambda: load_steps(engine.state, job))
        self._position = 0

    def step(self, name: str, work: Callable[[], Json]) -> Json:
        """Do the work and store its output, or return what it gave before."""
        engine = self.engine
        self._position += 1
        if self._position in self._stored:
            stored_name, output = self._stored[self._position]
            if stored_name != name:
                raise LookupError("the stored steps are not this code's")
            return output
        engine.pause(0)  # Raises if we have shut down.
        output = engine.persistently(work)
        step = {"position": self._position, "name": name, "output": output}
        if not engine.persistently(lambda: save_step(engine.state, self.job, step)):
            raise Overtaken
        return output
