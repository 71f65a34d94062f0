"""Tells which columns are plainly categories.

Values alone cannot show it: five sales reps repeat just as five regions do, in any language. So a
column's name or type must say so, and one that says nothing is left alone.
"""

import re
from typing import Literal

from tools.sources.relations import Column, Relation
from tools.wording import without_accents

# "likely" stands only if the values repeat: ten customers' ten cities are no category.
Evidence = Literal["certain", "likely"]

CERTAIN = frozenset(
    """status type kind category subcategory segment tier plan stage phase priority severity country
    region continent currency language locale channel platform device browser department division
    industry sector genre method mode unit size color colour outcome environment frequency
    typ kategorie land wahrung sprache kanal abteilung branche
    statut categorie pays devise langue canal departement
    tipo categoria segmento estado pais moneda moeda idioma departamento regiao
    stato paese valuta regione soort afdeling kraj kategoria
    статус тип категория страна регион валюта 状态 类型 类别 国家 地区 状態 種別 地域""".split()  # noqa: SIM905
)
LIKELY = frozenset(
    """state province city market territory zone area warehouse store product brand model class
    level grade role source medium reason result rating format version flag quarter season weekday
    stadt produkt ville produit ciudad cidade producto produto citta prodotto""".split()  # noqa: SIM905
)
# These may lead, as in tipo_cliente. In English the last word decides: a region_lead is no region.
LEADING = frozenset(["tipo", "categoria", "estado", "stato", "statut", "pais", "тип", "статус"])
COMPOUND = re.compile(r"(status|kategorie|状态|类型|类别|種別)$")
FILLER = frozenset(["name", "code", "label", "iso", "nombre", "nom", "nome"])
PERSONAL = re.compile(
    r"e.?mail|phone|mobile|fax|address|birth|passw|passport|secret|token|api.?key|iban|ssn|owner"
    r"|manager|assignee|author\b|respons[ai]ble|gerente|health|diagnos|disease|blood|religio|ethnic"
    r"|marital|\b(rep|head|chef|jefe|by|of|for|per|first|last|full|gender|sex|race)\b"
)
# By exclusion, since an enum's or a domain's type can have any name.
NOT_TEXT = re.compile(
    r"(u?(tiny|small|medium|big|huge)?int(eger)?|numeric|number|decimal|real|float|double|money"
    r"|bool(ean)?|bit|date(time)?|time(stamp)?(tz)?|interval|uuid|jsonb?|xml|bytea|\w*blob"
    r"|\w*binary|struct|map|array)\d*\b|.*\[\d*\]$",
    re.IGNORECASE,
)
DATED = re.compile(r"date|datum|fecha|time|\b(day|month|week|period|created|updated)\b| (at|on)$")


def category_evidence(relation: Relation, column: Column) -> Evidence | None:
    words = _words(column.name)
    if NOT_TEXT.match(column.type) or PERSONAL.search(" ".join(words)):
        return None
    if column.type.lower().startswith("enum"):
        return "certain"
    words = [word for word in words if word not in FILLER]
    if not words:  # The name in a table of countries is a country.
        table = [re.sub("ies$", "y", word) for word in _words(relation.table)[-1:]]
        forms = {re.sub(ending, "", word) for word in table for ending in ("$", "s$", "es$")}
        return "certain" if forms & CERTAIN else None
    if words[-1] in CERTAIN or words[0] in LEADING or COMPOUND.search(words[-1]):
        return "certain"
    return "likely" if words[-1] in LIKELY else None


def may_hold_dates_as_text(column: Column) -> bool:
    return not NOT_TEXT.match(column.type) and bool(DATED.search(" ".join(_words(column.name))))


def _words(name: str) -> list[str]:
    bare = without_accents(re.sub("(?<=[a-z])(?=[A-Z])", " ", name)).casefold()
    return re.findall(r"[^\W\d_]+", bare)
