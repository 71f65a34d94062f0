"""The words around a figure that say what kind of figure it is.

They cover English, Spanish, French, German, Portuguese, Italian and Dutch. In another language
a figure is still looked up, and a derivation passes if it has too many digits to match by chance.
"""

import re


def _words(*lines: str, signs: str = "") -> str:
    """A trailing * stands for any ending, and _ for a space."""
    words = " ".join(lines).replace("*", r"\w*").split()
    either = "|".join(word.replace("_", " ") for word in words)
    return rf"(?:\b(?:{either})\b{'|' + signs if signs else ''})"


def _anywhere(*lines: str, signs: str = "") -> re.Pattern[str]:
    return re.compile(_words(*lines, signs=signs))


def _just_before(*lines: str, signs: str = "") -> re.Pattern[str]:
    return re.compile(_words(*lines, signs=signs) + r"[-\s*_`$€£]*$")


def _just_after(*lines: str, signs: str = "") -> re.Pattern[str]:
    return re.compile(r"[-\s*_`]*" + _words(*lines, signs=signs))


# All of these are matched against lower-case text.
ABOUT = _just_before(
    "about around roughly approximately approx\\.? circa ca some nearly almost close_to unos unas",
    "aproximadamente cerca_de alrededor_de casi quase environ près_de presque etwa rund ungefähr",
    "knapp fast quasi ongeveer bijna",
    signs="[~≈约約]",
)
OVER = _just_before("over above more_than at_least más_de plus_de über mehr_als mais_de oltre ruim")
UNDER = _just_before("under below less_than fewer_than menos_de moins_de unter weniger_als meno_di")
BOUND_BEFORE = _just_before(
    "at_least at_most (?<!add_)(?<!adds_)up_to al_menos au_moins mindestens höchstens"
)
BOUND_AFTER = _just_after("or_more or_fewer or_less o_más ou_plus oder_mehr ou_mais", signs=r"\+")

# "The first 25" and "the 5 largest" count the rows shown and make no claim about the rest.
RANKS = (
    "top bottom first last latest best worst most least highest lowest largest biggest smallest",
    "newest oldest earliest longest shortest cheapest busiest youngest leading primer[oa]s",
    "últim[oa]s mejores peores mayores principales premi[eè]re?s derni[eè]re?s meilleure?s",
    "principaux ersten letzten besten größten neuesten primeir[oa]s melhores maiores principais",
    "prim[ie] ultim[ie] migliori eerste laatste beste grootste",
)
RANK_BEFORE = _just_before(
    *RANKS,
    "showing shown show shows listed listing here_are sample_of limited_to limit_of limit",
    "capped_at cut_at cut_off_at stopped_at at_least more_than rank ranked al_menos au_moins",
    "mindestens these est[oa]s ces diese[nr]? questi deze",
    signs="前|上位|最初の|#|топ|первые",
)
RANK_AFTER = _just_after(
    *RANKS,
    "shown listed examples sample rows_shown or_more",
    r"\w+_(?:with_the_(?:most|\w+est)|con_m[aá]s|con_mayor|más|les_plus|mit_de[nm]|com_mais|più)",
    r"\w+_(?:are_|is_)?(?:shown|listed)",
)
TOTAL_CLAIM = re.compile(
    _words("there_(?:are|were) total* count all hay il_y_a es_gibt gibt_es insgesamt há ci_sono")
    + r"[^\d.\n]{0,14}$"
)
OUT_OF = _just_before(
    "(?:of|among|across|in)(?:_the)? all these de(?:_l[oa]s)? des von(?:_den)? dos das di dei van"
)
AMOUNT_BEFORE = re.compile(r"(?:(?:total|average|sum|mean) (?:is|was|of)|up to|makes)[\s:*]*$")
NOUN_AFTER = re.compile(r"[*_`]* ?(?!(?:is|was|for)\b)[^\W\d_]")
LABEL_BEFORE = re.compile(
    r"(?:^|[\n|,(#–-]|\d-|\b(?:ids?|no|nr|number|and|to|through)\b[.:]?)[\s*_`]*$"
)
LISTED = re.compile(r"\d(?:,|,? \w{1,3}) $")  # The 2 and the 3 of "1, 2 and 3".
PLURAL_AFTER = re.compile(r"[*_`]* (?!(?:is|was|has|as|does|leads|holds|ranks)\b)[a-zà-ÿ]+s\b")

DURATION = _just_after(
    r"(?:full_|complete_|calendar_)?(?:days?|weeks?|months?|years?|hours?) días? semanas?",
    "mes(?:es)? años? jours? semaines? mois ans? tage?n? wochen? monate?n? jahre?n? dias? anos?",
    "giorni mesi",
)
PERIOD_BEFORE = _just_before(
    "from since between to through until till after before and ending starting as_of week_of del",
    "desde hasta al entre y du au depuis et vom von bis seit zwischen und de até dal van tot",
    signs=r"[–—(~]|\s-|から",
)
PERIOD_AFTER = re.compile(r"\s*(?:[-–—~]|から|(?:to|through|until|and|al?|au|bis|até)\b)")

SUM = _anywhere(
    "total* together combined sum* overall altogether in_all between_them both plus add* cumul*",
    "junt[oa]s suma* soma* ensemble somme zusammen insgesamt gesamt* insieme samen totaal",
    signs=r"\+|合計|合计|总|共",
)
UP = _anywhere(
    "(?<!add_)(?<!adds_)up more higher ahead above rose rise* grew grow* increas* gain* jump*",
    "climb* lead* beats? larger bigger longer más aument* subi* creci* cresc* plus hausse mehr",
    "stieg* gestiegen anstieg höher mais più meer",
    signs="[↑▲増增]",
)
DOWN = _anywhere(
    "down less fewer lower behind below fell fall* drop* declin* decreas* shr[aui]nk* loss lost",
    "trail* smaller shorter menos baj* ca[yíi]* disminu* moins baisse recul* weniger sank",
    "gesunken rückgang niedriger queda meno calo minder",
    signs="[↓▼減减]",
)
DIFFERENCE = _anywhere(
    "differ* gap change* delta minus subtract* spread range net margin profit leav* left not",
    "without remain* rest others?",
    "diferen* cambio resto différence écart reste unterschied übrige* verschil",
    signs=r"[δ差]|\d [-−] \d|(?<![\d-])\d{1,3}[-−]\d+(?![\d-])",
)
RATIO = _anywhere(
    "ratio per each averag* avg mean divided multipl* product factor por cada promedio media par",
    "moyenne pro durchschnitt* schnitt verhältnis média gemiddeld*",
    signs=r"\d ?[x*/×÷] ?\d.*=|\b1 in \d|平均",
)
TIMES = _just_after("times fold veces fois mal vezes volte keer", signs=r"x\b|[×倍]")
MORE_AFTER = _just_after(
    "more fewer less higher lower ahead behind times_(?:the|as|more) más_que menos_que",
    "veces_(?:l\\w+|más) de_plus de_moins mehr weniger mal_so",
)
CONCLUDES = _anywhere("together combined difference gap suman diferencia ensemble zusammen")
PRODUCT = _anywhere("times multipl* product divided", signs=r"\d ?[x*/] ?\d|[×÷]")
SHARE = _anywhere("of share account* makes?_up rate del_total du_total anteil part cuota do_total")

MEAN = _anywhere(
    "averag* avg mean per promedio media moyenne durchschnitt* schnitt média gemiddeld*"
)
REST = _anywhere(
    "rest remain* others? and_\\d+_more further resto restantes? reste autres übrige* weitere"
)
GRAND_TOTAL = _anywhere("all overall grand every")
ARITHMETIC = re.compile(r"\d%? ?(?:[-+*/x×÷]|plus|minus|times|divided by|of) ?[$€£]?\d")
COMPARED = _just_before(
    "over above under below than least most (?<!add_up_)to exceed* between and equals? de que",
    "als über unter",
    signs="[<>=≥≤]",
)
EXAMPLE = _anywhere("ask try example such_as like could can ejemplo exemple beispiel", signs='["“]')
# A sentence that opens like this has no subject but the result as a whole.
ABOUT_ALL = re.compile(
    r"[\s*_]*(?:(?:the|in|en|el|la|le|der|o|il|i|we|they|that) )?"
    + _words(
        "there_(?:is|are|was|were) found total altogether overall add_up average mean hay promedio",
        "il_y_a moyenne es_gibt insgesamt durchschnitt há média ci_sono totale",
    )
    + r"[a-zà-ÿ\s:*~]{0,24}$"
)
ROWS_AFTER = _just_after(r"rows? results? match* records? filas resultados lignes zeilen treffer")
_TWO_TO_TWELVE = "two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: number for number, word in enumerate(_TWO_TO_TWELVE.split(), 2)}
