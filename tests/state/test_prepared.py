"""A prepared statement goes round SQLAlchemy on SQLite, and must give just what it would."""

from contextlib import closing

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.jobs.engine import STATE_DOWN
from bot.state.database import State, insert_new
from bot.state.prepared import Prepared
from bot.state.tables import questions, steps

TEXT = st.text(st.characters(exclude_categories=())) | st.sampled_from(["\0", "\ud800", "'; --"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
NAMES = dict.fromkeys(("id", "channel", "holder", "thread_ts", "ts", "user", "turned_away"), "x")
CHANGE = st.fixed_dictionaries(
    {"text": TEXT, "asked_at": st.floats(0, 4e9)},
    optional={"erased": st.booleans(), "outcome": st.none() | st.dictionaries(TEXT, JSON)},
)
THIS = questions.c.id == sa.bindparam("question")
UPDATE, SELECT = questions.update().where(THIS), questions.select().where(THIS)


@pytest.fixture
def state(tmp_path):
    with closing(State(f"sqlite:///{tmp_path / 'state.db'}")) as state:
        yield state


def test_values_are_stored_and_read_as_sqlalchemy_does_it(state):
    update, select = Prepared(UPDATE), Prepared(SELECT)
    stored = "SELECT text, asked_at, erased, outcome FROM datadesk_questions ORDER BY id"

    @settings(derandomize=True, database=None, deadline=None, max_examples=60)
    @given(CHANGE, CHANGE)
    def check(row, change):
        with state.begin() as connection:
            connection.execute(questions.delete())
            assert insert_new(connection, questions, NAMES | row | {"id": "ours"})
            assert not insert_new(connection, questions, NAMES | row | {"id": "ours"})
            connection.execute(questions.insert(), NAMES | row | {"id": "theirs"})
        ours, theirs = state.read(sa.text(stored))
        assert ours == theirs

        assert state.write(update, question="ours", **change) == 1
        assert state.write(update, question="absent", **change) == 0
        state.write(UPDATE, question="theirs", **change)
        ours, theirs = state.read(sa.text(stored))
        assert ours == theirs
        (read,), (expected,) = (state.read(one, question="ours") for one in (select, SELECT))
        assert repr(read) == repr(dict(expected))  # Since True == 1.

    check()


def test_errors_are_sqlalchemys_and_quote_no_value(state):
    step = {"job": "absent", "position": 1, "name": "model", "output": {"cell": "private"}}
    with pytest.raises(sa.exc.IntegrityError) as refused:
        state.write(Prepared(steps.insert()), **step)
    assert "private" not in str(refused.value)

    state.write(sa.text("PRAGMA query_only=ON"))
    with pytest.raises(STATE_DOWN):
        state.write(Prepared(steps.insert()), **step)
