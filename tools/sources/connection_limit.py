"""The cap on a source's connections, which askers share fairly."""

import threading
from collections import Counter
from dataclasses import dataclass, field


@dataclass(eq=False)
class Place:
    asker: str
    given: threading.Event = field(default_factory=threading.Event)


class ConnectionLimit:
    """A free place goes to the asker who holds the fewest; among equals, they take turns.

    The last free place is kept for an asker who holds none.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._taken: set[Place] = set()
        self._waiting: dict[str, list[Place]] = {}  # In the order of the askers' turns.
        self._lock = threading.Lock()

    def request(self, asker: str) -> Place:
        """Joins the queue. The caller waits for `given`, and releases the place in any case."""
        place = Place(asker)
        with self._lock:
            self._waiting.setdefault(asker, []).append(place)
            self._hand_out()
        return place

    def release(self, place: Place) -> None:
        """Gives up a place, or the wait for one. Doing so twice is harmless."""
        with self._lock:
            queue = self._waiting.get(place.asker, [])
            if place in queue:
                queue.remove(place)
                if not queue:
                    del self._waiting[place.asker]
            elif place in self._taken:
                self._taken.remove(place)
                if queue:  # The asker has had a turn.
                    self._waiting[place.asker] = self._waiting.pop(place.asker)
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting and (free := self._count - len(self._taken)):
            held = Counter(place.asker for place in self._taken)
            asker = min(self._waiting, key=held.__getitem__)
            if held[asker] and free == 1:
                return
            place, *rest = self._waiting.pop(asker)
            if rest:
                self._waiting[asker] = rest
            self._taken.add(place)
            place.given.set()
