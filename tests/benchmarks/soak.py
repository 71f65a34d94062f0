"""The fault benchmark on two replicas, with peers that go mute and views that are rebuilt too.

The state is behind PgBouncer in transaction mode, and the workspace has 20,000 members. A source
or a model stays mute until every question has its reply, so one that waits for ever shows as late.

Run: python -m tests.benchmarks.soak [--questions 1500] [--seed 1]
"""

import argparse
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.benchmarks.faults import TIMEOUTS, Storm, report
from tests.process import put_state_on
from tests.proxy import Proxy
from tests.rig import ASKER, FINANCE, SALES, Rig, words
from tests.scripted import held, says
from tests.servers import PgBouncer, Postgres, running

LIMIT = 12
# Past the limit on a question's work, the time for a reply to get through Slack's faults.
DEADLINE = LIMIT + 10
HEALTHY = "C4SHOP"  # It reads another source.
ORDERS = "CREATE VIEW {} AS SELECT generate_series(1, 3) AS id"
CUSTOMERS = """CREATE OR REPLACE VIEW customers AS SELECT i AS id,
    CASE WHEN i < 3 THEN 'EU' ELSE '{}' END AS region FROM generate_series(1, {}) i"""
FULL_DISK = """CREATE OR REPLACE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql
    AS $$BEGIN RAISE disk_full; END$$;
    CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE OR DELETE ON datadesk_work
    EXECUTE FUNCTION full_disk()"""


class Soak(Storm):
    wave = 20
    settings = TIMEOUTS | {
        "ANSWER_TIMEOUT_SECONDS": LIMIT,
        "QUERY_TIMEOUT_SECONDS": 5,
        "STATE_TIMEOUT_SECONDS": 2,
    }

    def prepare(self):
        rig = self.rig
        self.broke = dict.fromkeys(["late", "held up by another", "leaked", "called revoked"], 0)
        self.disruptions += [self.mute_source, self.mute_model, self.mute_state, self.slow_queries]
        self.disruptions += [self.swap_view, self.drop_view, self.narrow_view, self.fill_disk]
        self.pooler = rig.enter_context(PgBouncer(self.state, "transaction"))
        put_state_on(rig, self.pooler)
        self.database, self.state_database = (
            rig.env[name].rpartition("/")[2] for name in ("DATABASE_URL", "STATE_URL")
        )
        wide = ", ".join(f"{number} AS column_{number}" for number in range(1000))
        self.ddl(
            "DROP VIEW customers", CUSTOMERS.format("US", 3), f"CREATE VIEW wide AS SELECT {wide}"
        )
        rig.env["DATABASE_URL_SHOP"] = f"sqlite:///{rig.folder / 'shop.db'}"
        for number in range(20_000):
            self.slack.add_user(f"U{number:07}", f"Member {number}")
        self.slack.add_channel(HEALTHY, "shop", [ASKER, *(f"U{n:07}" for n in range(49))])
        rig.cli("allow", HEALTHY, "orders", "--source", "shop")
        rig.cli("allow", FINANCE, "wide", "--source", "default")
        self.to_source = rig.enter_context(Proxy(self.source.port))
        self.to_state = rig.enter_context(Proxy(self.pooler.port))
        rig.env["DATABASE_URL"] = self.to_source.url(rig.env["DATABASE_URL"])
        rig.env["STATE_URL"] = self.to_state.url(rig.env["STATE_URL"])

    def ddl(self, *statements):
        self.source.execute(self.database, *statements)

    def extra(self, channel):
        """One more question, in a thread of its own."""
        self.counts["extra questions"] += 1
        return self.ask(f"q_extra_{self.counts['extra questions']}", channel=channel)

    def wait_for_state(self):
        """No reply goes out without it, and PgBouncer refuses logins for 15 s after a restart."""
        for _ in range(300):
            with suppress(psycopg.OperationalError), self.pooler.connect(self.state_database) as db:
                db.execute("SELECT 1")
                return
            time.sleep(0.1)
        raise AssertionError("The state database did not come back.")

    def replies_in_time(self):
        """Waits for every reply. In a thread, a question's time begins with the reply before it."""
        self.wait_for_state()
        began = time.time()
        for (channel, thread), asked in list(self.threads.items()):
            ready = began
            for _, ts in asked:
                while not (finals := self.rig.finals(ts, channel, thread)):
                    if time.time() > ready + DEADLINE:
                        self.broke["late"] += 1
                        return
                    time.sleep(0.05)
                waited = float(finals[0]["ts"]) - ready
                self.broke["late"] += waited > DEADLINE
                self.counts["longest wait, s"] = max(self.counts["longest wait, s"], round(waited))
                ready = max(ready, float(finals[0]["ts"]))

    def ask_the_other_source(self):
        """It must answer in full while the first one's questions wait."""
        place = self.extra(HEALTHY)
        self.replies_in_time()
        answered = [final["text"] for final in self.rig.finals(*place)]
        self.broke["held up by another"] += not (answered and answered[0].startswith("q_"))

    def mute_source(self):
        with self.to_source.muted():
            self.ask_the_other_source()

    def slow_queries(self):
        with self.source.connect(self.database) as other, other.transaction():
            other.execute("LOCK orders")
            self.ask_the_other_source()

    def mute_model(self):
        silence = held(says("Too late."))
        self.rig.model.always(silence)
        self.replies_in_time()
        self.rig.model.always(self.model)
        silence.release()

    def mute_state(self):
        with self.to_state.muted():
            time.sleep(2 + 6 * self.random.random())
            if self.random.random() < 0.5:
                self.to_state.freeze()

    def fill_disk(self):
        """PostgreSQL's error for a full disk, on each write to the table of owed work."""
        self.state.execute(self.state_database, FULL_DISK)
        time.sleep(3)
        self.state.execute(self.state_database, "DROP TRIGGER full_disk ON datadesk_work")

    def swap_view(self):
        for _ in range(5):
            self.ddl(ORDERS.format("fresh"), "ALTER VIEW orders RENAME TO backup")
            time.sleep(0.1)
            self.ddl("ALTER VIEW fresh RENAME TO orders", "DROP VIEW backup CASCADE")
            time.sleep(0.1)

    def drop_view(self):
        self.ddl("DROP VIEW orders CASCADE")
        time.sleep(3 * self.random.random())
        self.ddl(ORDERS.format("orders"))

    def narrow_view(self):
        value = f"CANARY{self.counts['narrow view']}"
        seen = []
        for rows in (5, 2):
            self.ddl(CUSTOMERS.format(value, rows))
            self.replies_in_time()
            self.rig.model.requests.clear()
            self.extra(SALES)
            self.replies_in_time()
            seen.append(value in self.rig.sent_to_model())
        self.counts["values shown, then withdrawn"] += seen[0]
        self.broke["leaked"] += seen[1]

    def verdict(self):
        for channel, thread in self.threads:
            shown = words(self.slack.thread(channel, thread))
            self.broke["called revoked"] += "no longer granted" in shown
        return super().verdict() | self.broke


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--questions", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with ExitStack() as stack:
        state, source = (stack.enter_context(running(Postgres)) for _ in range(2))
        rig = stack.enter_context(Rig(Path(stack.enter_context(TemporaryDirectory()))))
        held = report("soak", Soak(rig, options.seed, state, source), options)
    sys.exit(0 if held else 1)


if __name__ == "__main__":
    main()
