"""Everything that can be missing, in English and Spanish."""

from citedesk.evidence.catalog import fact_name
from citedesk.records.evidence import Gap
from citedesk.text.formatting import label_language

_MESSAGES = {
    "missing_bars": (
        "{count} of the last 21 sessions have no bar, and take the close before.",
        "{count} de las últimas 21 sesiones no tienen cotización y toman el cierre anterior.",
    ),
    "old_close": (
        "The latest session has no bar: the close is that of {day}.",
        "La última sesión no tiene cotización: el cierre es el del {day}.",
    ),
    "price_jump": (
        "The close jumps on {day} as if by a split, and none is recorded. If it was one, the returns are wrong.",
        "El cierre salta el {day} como en un split no registrado. Si lo fue, las rentabilidades son erróneas.",
    ),
    "unknown_peers": (
        "These members of the universe have no prices by the cutoff: {tickers}.",
        "Estos miembros del universo no tienen precios hasta el corte: {tickers}.",
    ),
    "adjusted_prices": (
        "Price levels were adjusted after the fact, and are not those that traded. Returns hold.",
        "Los precios se ajustaron a posteriori y no son los negociados. Las rentabilidades valen.",
    ),
    "short_history": (
        "Too little price history for: {facts}.",
        "No hay historial de precios suficiente para: {facts}.",
    ),
    "no_range": (
        "The prices lack highs, lows or volume, which these need: {facts}.",
        "Faltan máximos, mínimos o volumen, necesarios para: {facts}.",
    ),
    "no_market": (
        "No market return: it needs a benchmark, or ten stocks with prices over the period.",
        "Sin rentabilidad del mercado: requiere un índice de referencia o diez valores con precios.",
    ),
    "no_benchmark": (
        "No market return: the benchmark {ticker} has no prices over the period.",
        "Sin rentabilidad del mercado: el índice {ticker} no tiene precios en el periodo.",
    ),
    "no_statements": ("No financial statements were known.", "No se conocían estados financieros."),
    "old_statements": (
        "The latest statement is old: its period ended on {day}.",
        "El último estado financiero es antiguo: su periodo terminó el {day}.",
    ),
    "assumed_filing": (
        "A statement in use has no filing date, and is assumed known 90 days after its period.",
        "Un estado financiero no tiene fecha de presentación y se supone conocido a los 90 días.",
    ),
    "missing_items": (
        "The statements known do not give: {facts}.",
        "Los estados financieros conocidos no dan: {facts}.",
    ),
    "valuation_adjusted": (
        "Valuation ratios are withheld: adjusted prices cannot be set against share counts as filed.",
        "Se omiten los múltiplos: los precios ajustados no casan con las acciones declaradas.",
    ),
    "valuation_currency": (
        "Valuation ratios are withheld: prices are in {price} and statements in {statements}.",
        "Se omiten los múltiplos: los precios están en {price} y las cuentas en {statements}.",
    ),
    "valuation_receipt": (
        "Valuation ratios are withheld: the ticker may be a depositary receipt. Import its adr_ratio.",
        "Se omiten los múltiplos: el valor puede ser un certificado de depósito. Importe su adr_ratio.",
    ),
    "no_news": ("No stories in the seven days before the cutoff.", "Sin noticias en los siete días previos."),
    "unscored": (
        "{count} stories have not been scored by {model}, and take the lexicon's tone.",
        "{count} noticias no han sido puntuadas por {model} y toman el tono del léxico.",
    ),
    "no_posts": ("No posts in the seven days before the cutoff.", "Sin mensajes en los siete días previos."),
    "partial_score": (
        "The score leaves out, for lack of data: {facts}.",
        "La puntuación omite, por falta de datos: {facts}.",
    ),
    "own_history": (
        "With fewer than ten stocks, scores rank this one against its own last three years.",
        "Con menos de diez valores, las puntuaciones comparan este con sus últimos tres años.",
    ),
    "source_failed": ("This data could not be read: {cause}", "No se pudieron leer estos datos: {cause}"),
    "role_rejected": (
        "Dropped: no draft passed the checks ({cause}).",
        "Descartado: ningún borrador superó las comprobaciones ({cause}).",
    ),
    "role_failed": (
        "Dropped: the model gave no answer ({cause}).",
        "Descartado: el modelo no respondió ({cause}).",
    ),
}


def gap(code: str, topic: str, **details: object) -> Gap:
    named = {name: str(value) for name, value in details.items()}
    return Gap(code=code, topic=topic, message=_MESSAGES[code][0].format(**named), details=named)


def describe(item: Gap, lang: str) -> str:
    """For a reader: in their language, and with facts by name instead of by id."""
    details = dict(item.details)
    if "facts" in details:
        details["facts"] = "; ".join(fact_name(key, lang) for key in details["facts"].split(", "))
    return _MESSAGES[item.code][label_language(lang) == "es"].format(**details)
