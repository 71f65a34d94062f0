"""The words that the check knows: English, and the commonest of six other languages.

All are in lower case and without accents, as `Prose.plain` has them.
"""

import re


def any_of(*lines: str) -> str:
    """A pattern for any of these words. A _ stands for a space."""
    words = "|".join(" ".join(lines).split()).replace("_", " +")
    return rf"\b(?:{words})\b"


def just_before(*lines: str) -> re.Pattern[str]:
    return re.compile(rf"{any_of(*lines)}[-\s$€£¥#]*$")


# They say which way something went: "rose 5%", "a 5% fall".
RISES = any_of(
    "up rose rises? risen rising gr[eo]ws? grown growing growth increas(?:e[ds]?|ing) gain(?:s|ed)?"
    " climb(?:s|ed|ing)? jump(?:s|ed)? surged? improved doubled uptick stieg(?:en)? gestiegen"
    " anstieg subi(?:o|eron|u) aument(?:o|aron|ou|ato) crecio augmente hausse steeg gestegen"
)
FALLS = any_of(
    "down fell falls? fallen falling drop(?:s|ped|ping)? declin(?:e[ds]?|ing) decreas(?:e[ds]?|ing)"
    " shr[aiu]nks? slip(?:s|ped)? dip(?:s|ped)? slid plunged? halved loss reduction contraction"
    " sank gesunken fiel ruckgang bajo cayo caiu disminuyo baisse diminue diminuito daalde gedaald"
)
# They compare two things: "5% more than", "ahead by 5".
MORE = any_of("more higher above larger bigger greater longer ahead leads? beats? exceeds? mehr")
LESS = any_of("less fewer lower below smaller shorter behind trails? weniger niedriger menos")
ABOUT = just_before(
    "about around roughly approximately approx some nearly almost close_to over under rund etwa"
    " knapp unos casi environ cerca_de circa ongeveer"
)
# What follows one of these is the other side of a comparison, and not the subject.
COMPARED_WITH = any_of(
    "than vs versus against compared_(?:with|to) ahead_of behind beats? beating leads? trails?"
    " over under above below unlike outsells? als gegenuber frente_a contre que"
)
_SMALL_WORDS = (
    "a all an and are as at be best both but by de der die each el for from had has have he her his"
    " in is it its la most my no not of on one or other our per rest she so than that the their"
    " there these they this those to top total us was we were which with you your"
)
SMALL_WORDS = frozenset(_SMALL_WORDS.split())
# People call a column by any word of its group. The first stands for the others.
_SYNONYMS = (
    "revenue sale spend spent earned earn earning income brought made turnover umsatz ingreso",
    "customer buyer client user purchaser shopper kunden cliente",
    "order invoice purchase transaction rechnungen bestellungen pedido factura commande",
    "unit sold quantity qty copy item sell",
    "track song",
    "employee staff people headcount",
    "average avg mean typical averaging averaged",
    "max maximum largest highest biggest longest priciest",
    "min minimum smallest lowest shortest cheapest",
    "no missing without null lack lacking never",
)
SYNONYMS = {word: group.split()[0] for group in _SYNONYMS for word in group.split()}
# Results often hold a place's code, which an answer spells out.
_PLACES = (
    "USA/US/U.S./United States/America/American, United Kingdom/UK/U.K./GB/Britain/British, "
    "DE/Germany/German/Deutschland/Alemania, FR/France/French/Frankreich/Francia, IT/Italy, "
    "ES/Spain/Spanish/España/Spanien, NL/Netherlands/Dutch, CZ/Czech Republic/Czechia, "
    "CA/Canada, BR/Brazil, JP/Japan, IN/India, AU/Australia, MX/Mexico, SE/Sweden, "
    "CA/California, TX/Texas, NY/New York, FL/Florida, IL/Illinois, WA/Washington, UT/Utah, "
    "MA/Massachusetts, AZ/Arizona, NV/Nevada, WI/Wisconsin, OH/Ohio, PA/Pennsylvania, "
    "ON/Ontario, QC/Quebec, BC/British Columbia, AB/Alberta"
)
OTHER_NAMES = [names.split("/") for names in _PLACES.split(", ")]
