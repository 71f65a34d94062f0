"""The months in seven languages, without accents."""

_MONTH_NAMES = (
    "january jan enero janvier januar janeiro gennaio januari",
    "february feb febrero fevrier februar fevereiro febbraio februari",
    "march mar marzo mars marz marco maart",
    "april apr abril avril aprile",
    "may mayo mai maio maggio mei",
    "june jun junio juin juni junho giugno",
    "july jul julio juillet juli julho luglio",
    "august aug agosto aout augustus",
    "september sep sept septiembre septembre setembro settembre",
    "october oct octubre octobre oktober outubro ottobre",
    "november nov noviembre novembre novembro",
    "december dec diciembre decembre dezember dezembro dicembre",
)
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
