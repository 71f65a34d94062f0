"""What is left of a relation under a rule."""

from dataclasses import replace

from tools.errors import SetupError
from tools.guard import condition
from tools.guard.granted import Granted
from tools.guard.rewrite import row_column
from tools.sources.grants import Rule
from tools.sources.relations import Relation


def narrowed(relation: Relation, rule: Rule, whole: Granted) -> tuple[Relation, str]:
    """What the rule shows of it, and its condition ready to run. `whole` grants it with no rule.

    Raises SetupError if the rule does not fit the relation.
    """
    key = whole.syntax.column_key
    present = {key(column.name) for column in relation.columns}
    for name in (*rule.hide, *rule.only):
        if key(name) not in present:
            raise SetupError(condition.no_column(name, relation))
    shown = (set(map(key, rule.only)) or present) - set(map(key, rule.hide))
    if not shown:
        raise SetupError(f'The rule leaves "{relation.name}" no column. Hide fewer, or revoke it.')

    where = rule.where and condition.rewritten(
        rule.where, relation, whole, lambda name: row_column(name, whole.syntax)
    )
    left = replace(
        relation,
        columns=tuple(column for column in relation.columns if key(column.name) in shown),
        primary_key=relation.primary_key if shown >= set(map(key, relation.primary_key)) else (),
    )
    return left, where
