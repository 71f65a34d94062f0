"""The state as the release at format 0003 left it when it was killed, on both databases.

That release's `datadesk run` wrote the rows, between a `Rig`'s stand-in and scripted model. The
`.sql` files are plain dumps, and the `.slack.jsonl` files hold what Slack showed at that moment.
Never edit or remake them: if a test of them fails, so would an upgrade.

Threads, by their names in `Released.threads`:

    finished    answered, with a query, a chart, a good rating and a marked figure (777)
    undecided   has a request for access that is still open
    decided     has a request that was just approved (orders, for a week); nobody was told yet
    q_start     in its first model call
    q_queried   in its second model call, with `q_waiting` behind it
    q_stopped   stopped during its second model call
    q_unsent    its outcome is saved, and Slack had said to wait
    q_intended  its post was on the way, and never reached Slack
    q_accepted  its post is in Slack, and the `ts` was not recorded

Schedules, by title: Active has never run, Reported has a last report, Alert is firing, Owed has
a run owed, and Posting has a report in Slack whose `ts` was not recorded.

Besides the rig's grants, ASKER holds customers, and payroll until 2099, with notes; OTHER holds
the pattern cust*; and #finance admits guests. There is a verified query ("What is the number of
orders?"), a definition of revenue, a week that starts on Sunday, and descriptions of orders.
"""

import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
TIME = re.compile(r"\b1(?:79[89]|81\d)\d{6}\b")  # From the day of writing to the next due run.


@dataclass(frozen=True)
class Released:
    threads: dict  # Each name's channel and thread_ts.
    schedules: dict  # Each title's id.


def load(rig, postgres=None):
    """Make it the rig's state, not yet migrated, and put its messages in the rig's Slack.

    Every time in it is moved on, so that it was written a minute ago.
    """
    name = "postgresql" if postgres else "sqlite"
    dump, slack = ((FOLDER / f"{name}.{kind}").read_text() for kind in ("sql", "slack.jsonl"))
    since = int(time.time()) - 60 - json.loads(slack.splitlines()[0])["written_at"]
    dump, slack = (TIME.sub(lambda at: str(int(at[0]) + since), text) for text in (dump, slack))
    if postgres:
        url = rig.env["STATE_URL"] = postgres.create_database()
        postgres.execute(url.rpartition("/")[2], re.sub(r"(?m)^\\(un)?restrict .*", "", dump))
    else:
        rig.env["STATE_URL"] = f"sqlite:///{rig.folder / 'released.db'}"
        with closing(sqlite3.connect(rig.folder / "released.db")) as database:
            database.executescript(dump)

    facts, *messages = map(json.loads, slack.splitlines())
    for user, channel in facts["direct"].items():
        rig.slack.add_channel(channel, user, [user], kind="im")
    for message in messages:  # Not by `say`: their events were delivered long ago.
        channel, ts = rig.slack.channels[message["channel"]], message["ts"]
        if message.get("thread_ts", ts) == ts:
            channel.top[ts] = message
        else:
            channel.replies.setdefault(message["thread_ts"], {})[ts] = message
            channel.parents[ts] = message["thread_ts"]
    return Released(facts["threads"], facts["schedules"])


@pytest.fixture(params=["sqlite", "postgresql"])
def released(request, rig):
    """`load`, once on each database."""
    on_postgresql = request.param == "postgresql"
    return load(rig, request.getfixturevalue("postgres") if on_postgresql else None)
