"""This module holds the wording of the sample's stories and posts."""

from typing import NamedTuple


class StoryTemplate(NamedTuple):
    """A template gives the wording of one kind of story in both languages."""

    sign: int
    """This says whether the story is good for the stock. Returns follow this, not the words."""
    english: tuple[str, str]
    """These are the headline and the body."""
    spanish: tuple[str, str]
    metric: str | None = None
    """This is what `{amount}` measures, where the story reports or forecasts a line of the accounts."""


EVENTS = (
    StoryTemplate(
        1,
        (
            "{name} wins a contract worth {amount}",
            "The contract, worth {amount}, will be delivered in stages.",
        ),
        ("{name} gana un contrato de {amount}", "El contrato, valorado en {amount}, se ejecutará por fases."),
    ),
    StoryTemplate(
        1,
        ("{name} approves a buyback of {amount}", "The board set aside {amount}, citing strong demand."),
        (
            "{name} aprueba una recompra de {amount}",
            "El consejo destina {amount} gracias a unas ventas sólidas.",
        ),
    ),
    StoryTemplate(
        1,
        ("{name} cuts its debt by {amount}", "It repaid {amount} early, out of its own cash."),
        ("{name} reduce su deuda en {amount}", "Devolvió {amount} antes de plazo, con su propia caja."),
    ),
    StoryTemplate(
        1,
        ("{name} raises its revenue outlook", "It now expects full-year revenue of {amount} to {high}."),
        (
            "{name} eleva su previsión de ingresos",
            "Ahora espera unos ingresos anuales de entre {amount} y {high}.",
        ),
        "revenue_guidance",
    ),
    StoryTemplate(
        -1,
        ("{name} faces a lawsuit over {amount}", "A former supplier is claiming {amount} in damages."),
        ("{name} afronta una sanción de {amount}", "Un antiguo proveedor le reclama {amount} por daños."),
    ),
    StoryTemplate(
        -1,
        (
            "{name} recalls products worth {amount}",
            "Goods worth {amount} are being returned after a safety warning.",
        ),
        ("{name} ordena la retirada de productos por {amount}", "La medida afecta a mercancía por {amount}."),
    ),
    StoryTemplate(
        -1,
        ("{name} delays a {amount} project", "The project, budgeted at {amount}, has no new date."),
        (
            "{name} retrasa un proyecto de {amount}",
            "El proyecto, presupuestado en {amount}, no tiene nueva fecha.",
        ),
    ),
    StoryTemplate(
        -1,
        ("{name} lowers its revenue outlook", "It now expects full-year revenue of {amount} to {high}."),
        (
            "{name} rebaja su previsión de ingresos",
            "Ahora espera unos ingresos anuales de entre {amount} y {high}.",
        ),
        "revenue_guidance",
    ),
    StoryTemplate(
        0,
        ("{name} refinances a {amount} loan", "The new loan of {amount} is on much the same terms."),
        (
            "{name} refinancia un préstamo de {amount}",
            "El nuevo préstamo de {amount} tiene condiciones parecidas.",
        ),
    ),
    StoryTemplate(
        0,
        ("{name} moves {amount} of assets to a new unit", "The unit takes over plants valued at {amount}."),
        (
            "{name} traspasa activos por {amount} a una filial",
            "La filial recibe plantas valoradas en {amount}.",
        ),
    ),
)
_RESULTS = (
    "Quarterly revenue was {amount}, and diluted EPS was {eps}.",
    "Los ingresos del trimestre fueron de {amount}, y el BPA diluido, de {eps}.",
)
EARNINGS = tuple(
    StoryTemplate(
        sign,
        (f"{{name}} {english} with revenue of {{amount}}", _RESULTS[0]),
        (f"{{name}} {spanish} con ingresos de {{amount}}", _RESULTS[1]),
        "revenue",
    )
    for sign, english, spanish in (
        (-1, "disappoints", "decepciona"),
        (0, "closes the quarter", "cierra el trimestre"),
        (1, "beats last year", "bate al año pasado"),
    )
)
PREFIXES = {"en": ("", "UPDATE: ", "Breaking: "), "es": ("", "ACTUALIZA: ", "Última hora: ")}
PUBLISHERS = {"en": ("Sample Wire", "Sample Daily"), "es": ("Agencia Muestra", "Diario Muestra")}
POSTS = {
    1: ("looks strong here", "breaking out, loading more", "me gusta, compra clara", "rompe máximos"),
    0: ("on my watchlist", "anyone following this?", "hoy sin novedades", "resultados la semana que viene"),
    -1: ("looks weak, sold mine", "dead cat, avoid", "se va a pique", "cuidado, pierde el soporte"),
}
