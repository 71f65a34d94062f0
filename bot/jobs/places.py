"""Which of DBOS's queues a job goes to, so that busy channels never take every place."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from bot.state.work import Job

QUESTIONS, RESERVE, ERRANDS = "questions", "reserve", "errands"


@dataclass(frozen=True)
class Places:
    """An eighth of the places for questions is kept for channels that have little under way."""

    total: int

    @property
    def by_queue(self) -> dict[str, int]:
        reserve = math.ceil(self.total / 8) if self.total > 1 else 0
        return {QUESTIONS: self.total - reserve, RESERVE: reserve, ERRANDS: 32}

    def assign(self, owed: list[Job]) -> dict[str, list[Job]]:
        """The jobs to hand to each queue now. DBOS picks among waiting threads at random, so a
        channel's surplus is held back, in the order asked."""
        places, assigned = self.by_queue, defaultdict(list)
        lanes = {job.lane: (job.channel, job.queue) for job in owed if job.queue}
        in_channel = Counter(channel for channel, _ in lanes.values())
        in_queue = Counter(queue for _, queue in lanes.values())
        for job in (job for job in owed if not job.queue):
            if job.lane not in lanes:  # Otherwise it follows its lane: order is kept per queue.
                is_quiet = in_channel[job.channel] < places[RESERVE] / 4
                is_crowded = in_queue[QUESTIONS] >= places[QUESTIONS]
                if not job.channel:
                    queue = ERRANDS
                elif in_channel[job.channel] >= places[QUESTIONS]:
                    continue
                elif is_quiet and is_crowded and in_queue[RESERVE] < places[RESERVE]:
                    queue = RESERVE
                else:
                    queue = QUESTIONS
                lanes[job.lane] = job.channel, queue
                in_channel[job.channel] += 1
                in_queue[queue] += 1
            assigned[lanes[job.lane][1]].append(job)
        return assigned
