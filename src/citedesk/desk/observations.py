"""What can be said of the evidence without a model: fixed sentences, chosen by the signs of the facts."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from string import Formatter

from citedesk.desk.assignment import Assignment, names_company
from citedesk.evidence.economy import MACRO_PREFIX
from citedesk.records.evidence import Analyst, Fact, Story
from citedesk.text.formatting import label_language

Values = Mapping[str, float]


@dataclass(frozen=True)
class Observation:
    topic: Analyst
    lean: int
    """1 for the stock, -1 against it, 0 neither."""
    text: str
    cites: tuple[str, ...]


@dataclass(frozen=True)
class _Template:
    """`<a|b|c>` is worded for a measure below zero, at zero, or above it."""

    topic: Analyst
    measure: Callable[[Values], float]
    english: str
    spanish: str


def _beyond(value: float, low: float, high: float) -> float:
    return (value >= high) - (value <= low)


def _score(topic: Analyst, english: str, spanish: str) -> _Template:
    key = f"score_{topic}"
    return _Template(
        topic,
        lambda v: _beyond(v[key], -0.5, 0.5),
        f"The {topic} score is {{{key}}}, <against the stock|near neutral|in its favour>: it weighs {english}.",
        f"La puntuación {spanish.format(f'{{{key}}}, <desfavorable|casi neutra|favorable>')}.",
    )


_TEMPLATES = (
    _score(
        "fundamental",
        "book value against price, and the last earnings surprise",
        "fundamental es {}: mide el valor contable y la última sorpresa en beneficios",
    ),
    _Template(
        "fundamental",
        lambda v: v["revenue_growth"],
        "Quarterly revenue was {revenue}, <down|a change of|up> {revenue_growth} year on year.",
        "Los ingresos del trimestre fueron de {revenue} y <caen|varían|suben> un {revenue_growth} interanual.",
    ),
    _Template(
        "fundamental",
        lambda v: v["net_margin"],
        "The company <lost money|broke even|was profitable> in the quarter, with a net margin of {net_margin}.",
        "La empresa <no fue rentable|quedó a la par|fue rentable> en el trimestre: su margen neto es del {net_margin}.",
    ),
    _Template(
        "fundamental",
        lambda v: -_beyond(v["pe_ratio"], 12, 30),
        "The stock trades at {pe_ratio} earnings, <a demanding|an ordinary|a modest> multiple.",
        "La acción cotiza a un múltiplo de {pe_ratio}, <exigente|corriente|modesto>.",
    ),
    _Template(
        "fundamental",
        lambda v: 0,
        "Quarterly revenue was {revenue}.",
        "Los ingresos del trimestre fueron de {revenue}.",
    ),
    _Template(
        "fundamental",
        lambda v: v["insider_purchases"] - v["insider_sales"],
        "Insiders bought {insider_purchases} on the open market and sold {insider_sales}.",
        "Los directivos compraron {insider_purchases} en el mercado y vendieron {insider_sales}.",
    ),
    _score(
        "technical",
        "the year's momentum, if it is known, and expects last week's move to reverse",
        "técnica es {}: premia el momento anual, si se conoce, y espera que la última semana se revierta",
    ),
    _Template(
        "technical",
        lambda v: v["return_20d"] - v["market_return_20d"],
        "Over 20 sessions the stock returned {return_20d}, "
        "<behind|level with|ahead of> the market's {market_return_20d}.",
        "En 20 sesiones la acción rindió un {return_20d}, "
        "<peor que|igual que|mejor que> el mercado, que rindió un {market_return_20d}.",
    ),
    _Template(
        "technical",
        lambda v: v["return_20d"],
        "The stock <fell|moved|rose> {return_20d} over 20 sessions, to {close}.",
        "La acción <cayó|varió|subió> un {return_20d} en 20 sesiones, hasta {close}.",
    ),
    _Template(
        "technical",
        lambda v: v["close"] - v["sma_50"],
        "The close of {close} is <below|at|above> the 50-session average, which is {sma_50}.",
        "El cierre de {close} queda <bajo|en|sobre> la media de 50 sesiones, que es de {sma_50}.",
    ),
    _Template(
        "technical",
        lambda v: -_beyond(v["rsi_14"], 30, 70),
        "RSI is {rsi_14}, which is <overbought|at neither extreme|oversold>.",
        "El RSI es de {rsi_14}, <en sobrecompra|lejos de los extremos|en sobreventa>.",
    ),
    _Template(
        "technical",
        lambda v: 0,
        "Annualised volatility over those sessions was {volatility_20d}.",
        "La volatilidad anualizada de esas sesiones fue del {volatility_20d}.",
    ),
    _Template("technical", lambda v: 0, "The last close was {close}.", "El último cierre fue de {close}."),
    _score("news", "the tone of the week's stories", "de noticias es {}: mide el tono de la semana"),
    _Template(
        "news",
        lambda v: _beyond(v["news_tone"], -0.1, 0.1),
        "Stories this week: {news_count}, with a <negative|neutral|favourable> tone on average at {news_tone}.",
        "Noticias de la semana: {news_count}, con un tono medio <negativo|neutro|favorable> de {news_tone}.",
    ),
    _score(
        "sentiment", "the lean of the week's posts", "de sentimiento es {}: mide el sesgo de los mensajes"
    ),
    _Template(
        "sentiment",
        lambda v: v["bullish_posts"] - v["bearish_posts"],
        "Posts this week: {post_count}, of which {bullish_posts} bullish and {bearish_posts} bearish.",
        "Mensajes de la semana: {post_count}; alcistas, {bullish_posts}; bajistas, {bearish_posts}.",
    ),
)
_MACRO = {"en": "The latest reading of {} is {{{}}}.", "es": "El último dato de {} es {{{}}}."}
_STORY = {
    "en": "The <most negative|latest|most favourable> story: “{}”",
    "es": "La noticia <más negativa|más reciente|más favorable>: «{}»",
}


def observe(assignment: Assignment) -> Iterator[Observation]:
    """Everything that these sources allow, the more telling first. No fact opens two observations."""
    sources, lang = assignment.sources, label_language(assignment.lang)
    values = {key: item.value for key, item in sources.items() if isinstance(item, Fact)}
    said: set[str] = set()
    for template in _TEMPLATES:
        text = template.spanish if lang == "es" else template.english
        cites = tuple(name for _, name, _, _ in Formatter().parse(text) if name)
        if values.keys() >= set(cites) and (cites[0] not in said or cites[-1] == "sma_50"):
            said.update(cites)
            lean = _sign(template.measure(values))
            yield Observation(template.topic, lean, _worded(text, lean), cites)
    for key in (key for key in values if key.startswith(MACRO_PREFIX)):
        yield Observation("news", 0, _MACRO[lang].format(key.removeprefix(MACRO_PREFIX).upper(), key), (key,))
    stories = [item for item in sources.values() if isinstance(item, Story) and _quotable(item)]
    stories = [story for story in stories if story not in assignment.evidence.market_news]
    about = assignment.evidence
    stories = [
        story for story in stories if names_company(story.headline, about.ticker, about.name)
    ] or stories
    for lean in (1, -1):
        story = max(stories, key=lambda story: lean * story.tone, default=None)
        if story and _sign(story.tone) == lean:
            yield Observation("news", lean, _worded(_STORY[lang], lean).format(story.headline), (story.ref,))


def _quotable(story: Story) -> bool:
    return not any(mark in story.headline for mark in "{}[]<>")


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)


def _worded(text: str, lean: int) -> str:
    before, _, rest = text.partition("<")
    choices, _, after = rest.partition(">")
    return before + choices.split("|")[lean + 1] + after if rest else text
