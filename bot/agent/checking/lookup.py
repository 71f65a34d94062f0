"""Whether a figure can be found as it stands: in a cell, a total, a filter or the question."""

import re
from collections.abc import Iterator

from bot.agent.checking import cues
from bot.agent.checking.claims import MOST_CELLS, Claim
from bot.agent.checking.evidence import Evidence, neighbours
from bot.agent.checking.tables import Cell, Column, Table

CALENDAR = (7, 12, 24, 365)  # A week is "7 days" whatever the query says.


def find(claim: Claim) -> bool:
    """Also notes the figure's cell and, if it can be computed with, its exact value."""
    evidence = claim.page.evidence
    fitting = list(_cells(claim))
    if len(fitting) > 1:
        fitting.sort(key=lambda each: _unlikeliness(claim, each[1]))
    for value, cell in fitting:
        if _may_cite(claim, cell):
            claim.cell, claim.value = cell, value if cell.column.measure else None
            return True
    if (year := claim.figure.year) and year_found(year, evidence):
        return True
    if claim.ranked and not claim.duration and _counts_rows_shown(claim):
        return True
    for table in evidence.tables:
        # Most tables have nothing of the figure's size, and that is quick to tell.
        if table.whole and (table in claim.named or claim.fits_any(table.summaries)):
            claim.value = next(filter(claim.fits, _wholes(claim, table)), None)
            if claim.value is not None:
                return True
    return _is_given(claim) or _restates(claim) or _is_quoted(claim)


def year_found(year: int, evidence: Evidence) -> bool:
    if year in evidence.years:
        return True
    # The model is told to state its period, and "last year" is often worked out in SQL.
    back = {1, *(n for n in evidence.known if n < 100)} if evidence.reads_clock else set()
    if not evidence.tables:
        back = {-1, 1}
    return any(bound.year - year in back for bound in evidence.bounds)


def _cells(claim: Claim) -> Iterator[tuple[float, Cell]]:
    """The cells that the figure could stand for: 12% is 12 or 0.12."""
    figure = claim.figure
    quantity = figure.percent or figure.money or figure.scale
    for scale in (1, 100) if claim.percent else (1,):
        for low, high in claim.ranges:
            found = claim.page.evidence.between(low / scale, high / scale)
            if len(found) > MOST_CELLS and (named := claim.named):
                found = [c for c in found if c.row in named.get(c.column.table, ())] + found
            for cell in found[:MOST_CELLS]:
                exact = any(reading.value == abs(cell.value) for reading in figure.readings)
                if cell.column.key and (quantity or not exact):
                    continue
                if cell.value * figure.sign >= 0 and not (figure.percent and cell.column.counts):
                    yield cell.value * scale, cell


def _unlikeliness(claim: Claim, cell: Cell) -> tuple[bool, ...]:
    """Sorts first the cells of a named row, and then ids for an id and values for a value."""
    return cell.row not in claim.named.get(cell.column.table, ()), cell.column.key != claim.is_id


def _may_cite(claim: Claim, cell: Cell) -> bool:
    """A figure of one or two digits is in some row by chance, so it must be in the right place."""
    column, table = cell.column, cell.column.table
    is_row_count = table.cut and table.size > 1 and claim.figure.whole == table.size
    if not (claim.figure.short or is_row_count):
        return True
    if column not in claim.under and any(each.table is table for each in claim.under):
        return False
    if column.key:
        if claim.is_id_in(column):
            return True
        if cues.PLURAL_AFTER.match(claim.after) or claim.about_all or claim.announces_sum:
            return False
        opening = claim.page.within(claim.clause)[:1]
        if table.measures and any(other.is_id_in(column) for other in opening):
            # After "order 1", a number is another id only in "order 1, 2 and 3".
            return bool(cues.LISTED.search(claim.before)) and not claim.is_item
        if is_row_count and not cues.LABEL_BEFORE.search(claim.before):
            return False
    if table.size > 1 and claim.compares:
        return False
    rows = claim.named.get(table, set())
    if cell.row in rows:
        return True
    if is_row_count and cues.TOTAL_CLAIM.search(claim.before):
        return False
    if rows:  # Another row's figure is fine once the named row's own has been given.
        return not claim.heading and _is_stated_beside(claim, [column])
    return table.size == 1 or len(set(column.numbers.values())) == 1 or not claim.about_all


def _is_stated_beside(claim: Claim, columns: list[Column]) -> bool:
    """Whether another figure of the clause gives a named row's value in one of these columns."""
    own = [
        column.numbers[row]
        for column in columns
        for row in claim.named[column.table]
        if row in column.numbers
    ]
    return any(other.fits(value) for other in claim.beside for value in own[:MOST_CELLS])


def _counts_rows_shown(claim: Claim) -> bool:
    """Five rows or more have a "top 5". "More than 25" needs a result that was cut there."""
    tables = [table for table in claim.page.evidence.tables if table.source.reads_data]
    whole = claim.figure.whole or 0
    if cues.OVER.search(claim.before):
        return any(table.cut and table.size == whole for table in tables)
    return any(whole <= table.size or whole in table.source.limits for table in tables)


def _wholes(claim: Claim, table: Table) -> Iterator[float]:
    """What is true of a result as a whole: its number of rows, its totals, how many of a kind."""
    figure = claim.figure
    has_decimals = any(reading.step < 1 for reading in figure.readings[:1])
    counts = not (figure.percent or figure.money or has_decimals)
    if not table.size or (table.size == 1 and None in table.result.rows[0]):
        yield 0
    rows = claim.named.get(table, set())
    if len(rows) > 1 and (claim.announces_sum or not claim.beside):
        for column in table.measures:
            yield sum(column.numbers.get(row, 0) for row in rows)
    several = len(rows) > 1 and cues.PLURAL_AFTER.match(claim.after)
    if counts and rows and (several or not table.measures):
        yield len(rows)
    if _is_about_a_row(claim, table):
        return
    # A result of figures is asked for its figures: its row count has to be "5 somethings".
    noun = cues.NOUN_AFTER.match(claim.after) and (table.size > 1 or claim.page.states(table))
    bare = table.size > 1 and not cues.AMOUNT_BEFORE.search(claim.before)
    if counts and (noun or bare or not table.measures):
        yield table.size
    if cues.MEAN.search(claim.before[-20:]) and claim.about_all:
        return
    for column in table.columns:
        if column.total is not None and not (figure.percent and column.counts):
            yield from (column.total, column.total * 100) if figure.percent else (column.total,)
        if counts and column.texts and column.is_named_in(claim.after[:24]):
            yield len(set(column.texts.values()))


def _is_about_a_row(claim: Claim, table: Table) -> bool:
    """In "Spain has 5" the 5 is about Spain, and in "Spain is first of 5" about the result."""
    rows = claim.named.get(table)
    if not (rows and claim.figure.short and table.measures):
        return False
    if len(rows) == table.size and not claim.beside:
        return False
    return not (cues.OUT_OF.search(claim.before) or cues.GRAND_TOTAL.search(claim.words))


def _is_given(claim: Claim) -> bool:
    """In a question, a definition or a filter."""
    figure, evidence = claim.figure, claim.page.evidence
    for value, _, _ in figure.readings:
        if {round(value, 9), round(figure.fraction(value), 9)} & evidence.known:
            setting = claim.duration or claim.ranked or figure.year
            # The 5 of "top 5" in the question does not make "Spain has 5" true.
            restated = setting or figure.scale or cues.COMPARED.search(claim.before)
            if figure.short and not restated and _takes_a_values_place(claim, value):
                continue
            claim.value = None if setting else figure.signed(value)
            return figure.sign >= 0 or -value in evidence.known
    return False


def _takes_a_values_place(claim: Claim, value: float) -> bool:
    """Whether a number from the question stands where a value from the data belongs."""
    evidence = claim.page.evidence
    if any((value, word) in evidence.asked for word in neighbours(claim.page.text, claim.figure)):
        return False
    if claim.compares:
        return True
    if cues.BOUND_AFTER.match(claim.after) or claim.after.startswith("-"):
        return False
    if any(table.measures for table in claim.named):
        return not _is_stated_beside(claim, [c for table in claim.named for c in table.measures])
    single = [table for table in evidence.tables[-1:] if table.size == 1 and table.measures]
    unanswered = not claim.figure.percent and not all(map(claim.page.states, single))
    return unanswered or (bool(evidence.tables) and claim.about_all)


def _restates(claim: Claim) -> bool:
    """A filter or a period in other words, or an option offered in a question back."""
    whole, evidence = claim.figure.whole, claim.page.evidence
    if whole is None:
        return False
    if claim.duration and (whole in evidence.spans or (whole in CALENDAR and not claim.ranked)):
        return True
    if cues.BOUND_BEFORE.search(claim.before) or cues.BOUND_AFTER.match(claim.after):
        return bool({whole - 1, whole + 1} & evidence.known)
    asks = claim.page.text[slice(*claim.sentence)].rstrip("*_ \n").endswith(("?", "？"))
    option = whole < 6 and claim.after.startswith(") ")
    if asks and (claim.duration or claim.figure.year or claim.ranked or option):
        return True
    lead_in = claim.page.text[claim.sentence[0] : claim.figure.start].lower()
    if not evidence.tables and cues.EXAMPLE.search(lead_in):
        return claim.duration or claim.ranked
    # A day of a month whose name is not known here: "26 grudnia 2026".
    dated = re.match(r"\.? [^\W\d]{3,} (\d{4})\b", claim.after)
    return dated is not None and any((y, d) == (int(dated[1]), whole) for y, _, d in evidence.days)


def _is_quoted(claim: Claim) -> bool:
    """A number from a text cell. A short one has to keep a neighbour: "Windows 10"."""
    figure = claim.figure
    alone = not figure.short or figure.whole is None
    words = [""] if alone else list(neighbours(claim.page.text, figure))
    quoted = claim.page.evidence.quoted
    return any(
        (figure.signed(value), word) in quoted for value, _, _ in figure.readings for word in words
    )
