"""Right answers to a query's result, written by seeded templates, and ways to falsify them."""

import re
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal


@dataclass(frozen=True)
class Figure:
    number: Decimal  # As written, so 1.2 for "1.2M".
    exact: Decimal  # Before rounding, on the same scale.
    origin: str  # "cell", "count" or "derived"
    suffix: str = ""
    marks: str = ",."  # The thousands separator and the decimal mark.
    others: tuple["Figure", ...] = ()  # The same column in other rows.

    def __str__(self):
        marks = str.maketrans({",": self.marks[:-1], ".": self.marks[-1]})
        text = f"{self.number:,f}".translate(marks)
        return text + self.suffix


ENGLISH = {
    "one": ["The {c} is {v}.", "It comes to **{v}**.", "{v}", "{v} is the {c} for that."],
    "row": ["{n} has {v}", "{n}: {v}", "{n} ({v})", "{v} for {n}", "{n} comes in at {v}"],
    "and": " and ",
    "about": ["about ", "roughly ", "~"],
    "count": ["There are {k} results.", "I found {k} matches.", "{k} rows match."],
    "top": ["Here are the first {k}:", "The top {k}:", "Showing {k}:"],
    "none": ["Nothing matched: {k} rows.", "There are {k} such records."],
    "gap": [
        "{n} has {v} and {m} has {w}, a difference of {d}.",
        "{n} ({v}) is {d} ahead of {m} ({w}).",
        "{n} has {d} more than {m}.",
    ],
    "change": [
        "{n} is at {v}, {d} higher than {m} at {w}.",
        "From {w} for {m} to {v} for {n} is an increase of {d}.",
        "{n} is {d} above {m}.",
    ],
    "ratio": ["{n} has {v}, {d} times the {w} of {m}."],
    "pair": ["{n} ({v}) and {m} ({w}) together make {d}."],
    "share": ["{n} accounts for {d} of the total.", "{n} has {v}, or {d} of the {t} overall."],
    "total": ["The total is {d}.", "Altogether that makes {d}.", "They add up to {d}."],
    "mean": ["The average is {d}."],
    "period": ["As of 26 December 2026.", "Data up to Dec 26, 2026.", "", "", ""],
}
SPANISH = {
    "one": ["El valor de {c} es {v}.", "Son **{v}**."],
    "row": ["{n} tiene {v}", "{n}: {v}", "{n} con {v}"],
    "and": " y ",
    "about": ["aproximadamente ", "cerca de "],
    "count": ["Hay {k} resultados."],
    "top": ["Los {k} primeros:"],
    "none": ["Hay {k} registros."],
    "gap": ["{n} tiene {v}, {d} más que {m} ({w})."],
    "change": ["{n} ({v}) supera a {m} ({w}) en un {d}."],
    "ratio": ["{n} tiene {v}, {d} veces los {w} de {m}."],
    "pair": ["{n} ({v}) y {m} ({w}) suman {d}."],
    "share": ["{n} representa el {d} del total."],
    "total": ["En total son {d}."],
    "mean": ["El promedio es {d}."],
    "period": ["Datos al 26 de diciembre de 2026.", ""],
}
GERMAN = {
    "one": ["Der Wert für {c} beträgt {v}.", "Es sind {v}."],
    "row": ["{n} hat {v}", "{n}: {v}", "{v} bei {n}"],
    "and": " und ",
    "about": ["etwa ", "rund "],
    "count": ["Es gibt {k} Treffer."],
    "top": ["Die ersten {k}:"],
    "none": ["Es gibt {k} Treffer."],
    "gap": ["{n} hat {v} und {m} {w}, also {d} weniger."],
    "change": ["{n} liegt mit {v} um {d} höher als {m} mit {w}."],
    "ratio": ["{n} hat mit {v} {d}-mal so viel wie {m} mit {w}."],
    "pair": ["{n} ({v}) und {m} ({w}) kommen zusammen auf {d}."],
    "share": ["Auf {n} entfällt ein Anteil von {d}."],
    "total": ["Insgesamt sind es {d}."],
    "mean": ["Der Durchschnitt liegt bei {d}."],
    "period": ["Stand: 26.12.2026.", ""],
}
VOICES = [
    (ENGLISH, ",.", ("k", "M", "B")),
    (ENGLISH, ",.", (" thousand", " million", " billion")),
    (ENGLISH, ".", ("K", "m", "bn")),
    (SPANISH, ".,", (" mil", " millones", " mil millones")),
    (GERMAN, "\u202f,", (" Tsd.", " Mio.", " Mrd.")),
]


def rounded(value, places):
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def decimal(cell):
    return Decimal(str(cell)) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", str(cell)) else None


class Writer:
    """Writes one answer as a list of plain strings and Figures."""

    def __init__(self, result, rng):
        self.result, self.rng = result, rng
        self.words, self.marks, self.scales = rng.choice(VOICES)
        self.scaled, self.places = rng.random() < 0.4, rng.choice([1, 2, 2])
        self.cut = result.truncated or result.filled_limit
        columns = list(zip(*result.rows, strict=True))
        self.numeric = [
            i for i, cells in enumerate(columns) if all(decimal(c) is not None for c in cells)
        ]
        plain = [i for i in self.numeric if re.search(r"(?i)id$|year|code", result.columns[i])]
        self.measures = [i for i in self.numeric if i not in plain]
        self.names = [i for i in range(len(columns)) if i not in self.measures]

    def figure(self, value, origin, suffix=""):
        if self.scaled and not suffix and abs(value) >= 10_000:
            power = min(3, value.adjusted() // 3)
            value, suffix, places = value.scaleb(-3 * power), self.scales[power - 1], 1
        else:
            places = self.places - 1 if suffix else self.places if value % 1 else 0
        return Figure(rounded(value, places), value, origin, suffix, self.marks)

    def cell(self, row, column):
        values = [decimal(each[column]) for each in self.result.rows]
        share = re.search(r"(?i)ratio|rate|percent|pct", self.result.columns[column])
        factor = 100 if share and max(values) <= 1 else 1
        figures = [self.figure(v * factor, "cell", "%" * (factor > 1)) for v in values]
        return replace(figures[row], others=tuple(figures))

    def name(self, row):
        cells = ((i, str(self.result.rows[row][i]).strip()) for i in self.names[:2])
        return " / ".join(f"{self.title(i)} " * (i in self.numeric) + text for i, text in cells)

    def title(self, column):
        return " ".join(re.findall(r"[A-Za-z]{2,}", self.result.columns[column])[-4:])

    def say(self, kind, **slots):
        pieces = re.split(r"\{(\w)\}", self.rng.choice(self.words[kind]))
        return [slots[piece] if i % 2 else piece for i, piece in enumerate(pieces)]

    def count(self, number):
        return Figure(Decimal(number), Decimal(number), "count", "", self.marks)

    def answer(self):
        rows = self.result.rows
        if not rows:
            body = self.say("none", k=self.count(0))
        elif len(rows) == 1 and self.measures:
            body = self.single()
        else:
            body = self.rng.choice([self.listing, self.table, self.prose])()
            if self.measures and len(rows) > 1 and self.rng.random() < 0.7:
                derived = self.derivation()
                body = derived if derived and self.rng.random() < 0.5 else [*body, "\n\n", *derived]
        return [*body, "\n\n", *self.say("period")]

    def single(self):
        parts = [f"{self.name(0)}. "] if self.names else []
        for column in self.measures[:3]:
            parts += [*self.say("one", c=self.title(column), v=self.cell(0, column)), "\n"]
        return parts

    def opening(self, most):
        size = len(self.result.rows)
        shown = min(size, most)
        parts = [] if self.cut else [*self.say("count", k=self.count(size)), " "]
        if self.cut or shown < size:
            parts += self.say("top", k=str(shown))
        return shown, [*parts, "\n"]

    def entry(self, row):
        if not self.measures:
            return [self.name(row)]
        first, *rest = (self.cell(row, column) for column in self.measures[:2])
        parts = self.say("row", n=self.name(row), v=first) if self.names else [first]
        return parts + [piece for figure in rest for piece in (" / ", figure)]

    def listing(self):
        shown, parts = self.opening(self.rng.choice([3, 5, 10, 50]))
        numbered = self.rng.random() < 0.5
        for row in range(shown):
            parts += [f"{row + 1}. " if numbered else "- ", *self.entry(row), "\n"]
        return parts

    def table(self):
        shown, parts = self.opening(self.rng.choice([5, 10, 50]))
        width = len(self.result.columns)
        parts += [f"\n| {' | '.join(map(self.title, range(width)))} |\n|{'---|' * width}\n"]
        for row in range(shown):
            for column, cell in enumerate(self.result.rows[row]):
                parts += [
                    "| ",
                    self.cell(row, column) if column in self.measures else str(cell),
                    " ",
                ]
            parts.append("|\n")
        return parts

    def prose(self):
        shown, parts = self.opening(3)
        for row in range(shown):
            parts += [*self.entry(row), [".", self.words["and"], ", "][shown - row - 1]]
        return parts

    def derivation(self):
        column = self.rng.choice(self.measures)
        values = [decimal(row[column]) for row in self.result.rows]
        total = sum(values)
        low, high = sorted(self.rng.sample(range(len(values)), 2), key=values.__getitem__)
        a, b = values[high], values[low]
        if self.cell(high, column).suffix == "%":
            return []
        options = {} if self.cut else {"total": (total, ""), "mean": (total / len(values), "")}
        names = [self.name(row) for row in range(len(values))]
        if self.names and names.count(names[high]) == names.count(names[low]) == 1 and a > b > 0:
            options |= {"gap": (a - b, ""), "change": ((a - b) / b * 100, "%")}
            options |= {"ratio": (a / b, ""), "pair": (a + b, "")}
            options |= {"share": (a / total * 100, "%")} if total and not self.cut else {}
        if not options:
            return []
        kind = self.rng.choice(list(options))
        value, suffix = options[kind]
        derived = self.figure(value, "derived", suffix)
        parts = self.say(
            kind,
            n=names[high],
            m=names[low],
            v=self.cell(high, column),
            w=self.cell(low, column),
            t=self.figure(total, "derived"),
            d=derived,
        )
        if derived.number != value and self.rng.random() < 0.3:
            parts.insert(parts.index(derived), self.rng.choice(self.words["about"]))
        return parts


def _redigit(number, change):
    sign, digits, exponent = number.as_tuple()
    return Decimal((sign, tuple(change(list(digits))), exponent))


def last_digit(figure, rng):
    step = Decimal(1).scaleb(figure.number.as_tuple().exponent)
    return figure.number + step * (rng.choice([-1, 1]) if figure.number else 1)


def one_digit(figure, rng):
    def change(digits):
        digits[rng.randrange(len(digits))] = rng.randrange(10)
        return digits

    return _redigit(figure.number, change)


def transposed(figure, rng):
    def change(digits):
        place = rng.randrange(max(1, len(digits) - 1))
        digits[place : place + 2] = reversed(digits[place : place + 2])
        return digits

    return _redigit(figure.number, change)


def _times(figure, factor):
    return rounded(figure.number * Decimal(factor), -figure.number.as_tuple().exponent)


ALTERATIONS = {
    "last digit off by one": last_digit,
    "one digit replaced": one_digit,
    "two digits transposed": transposed,
    "off by 2 to 20%": lambda f, rng: _times(f, 1 + rng.choice([-1, 1]) * rng.uniform(0.02, 0.2)),
    "ten times too large or small": lambda f, rng: _times(f, rng.choice(["10", "0.1"])),
    "invented, of about the same size": lambda f, rng: _times(f, 3 ** rng.uniform(-1, 1)),
    "sign flipped": lambda f, rng: -f.number if f.origin != "count" else f.number,
}
