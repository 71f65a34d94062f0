"""What the tests of jobs share: a model that counts orders, and ways to tell posts apart."""

import re
from collections import Counter, defaultdict, deque

from tests.rig import SALES, words
from tests.scripted import calls, held, says

COUNT = calls("run_query", sql="SELECT count(*) AS n FROM orders")


class Counting:
    """Answers any number of questions at once, each in two calls: a query, then a sentence.

    A question is known by the word in it that starts with "q_".
    """

    def __init__(self, model):
        self.asked = Counter()
        self.first = defaultdict(deque)
        model.always(self)

    def __call__(self, body):
        key = name, call = self.call_in(body)
        self.asked[key] += 1
        if self.first[key]:
            return self.first[key].popleft()
        return COUNT if call == 1 else says(f"{name}: done.")

    def call_in(self, body):
        question = next(m for m in reversed(body["messages"]) if m["role"] == "user")
        call = 2 if body["messages"][-1]["role"] == "tool" else 1
        return re.findall(r"\bq_\w+", question["content"])[-1], call

    def hold(self, name, call=2):
        """Hold this call the first time that it is made."""
        gate = held(COUNT if call == 1 else says(f"{name}: done."))
        self.first[name, call].append(gate)
        return gate

    def calls_for(self, name):
        return self.asked[name, 1], self.asked[name, 2]


def kind(message):
    return message.get("metadata", {}).get("event_type", "").removeprefix("datadesk_")


def is_answer(message):
    return kind(message) == "answer"


def is_progress(message):
    return kind(message) == "progress"


def answer_to(name):
    return lambda message: is_answer(message) and message["text"].startswith(f"{name}:")


def answers(rig, thread, channel=SALES):
    """The first line of each final reply in a thread."""
    replies = rig.slack.thread(channel, thread)
    return [reply["text"].splitlines()[0] for reply in replies if is_answer(reply)]


def still_working(rig):
    return [
        reply
        for channel in rig.slack.channels.values()
        for thread in list(channel.replies)
        for reply in rig.slack.thread(channel.id, thread)
        if re.search("Working|Waiting for", words(reply))
    ]


def reached(*gates):
    for gate in gates:
        assert gate.reached.wait(30)
