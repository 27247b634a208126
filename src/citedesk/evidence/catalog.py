"""Every fact that the desk can state: its name, its unit, and what may truthfully be said of it."""

from dataclasses import dataclass
from datetime import date, datetime

from citedesk.records.evidence import Fact, Topic
from citedesk.text.formatting import label_language
from citedesk.text.periods import NO_PERIOD, Period, span_of

MONEY = "money"


@dataclass(frozen=True)
class Spec:
    english: str
    spanish: str
    unit: str
    subjects: str
    """What a sentence about it may be about, from `text.vocabulary.SUBJECTS`."""
    period: Period = NO_PERIOD
    change: bool = False
    """It measures a movement or a distance, so something can have "fallen by" it."""


def _window(length: int) -> Period:
    return frozenset({("window", length)})


_WEEK, _MONTH = span_of(5, "session"), span_of(20, "session")
_QUARTER, _YEAR = span_of(1, "quarter"), span_of(1, "year")
_NINETY = span_of(90, "day")
_YEAR_ON_YEAR = _QUARTER | _YEAR | {("versus", "year")}

_TECHNICAL = {
    "close": Spec("Close", "Cierre", MONEY, "price level"),
    "return_5d": Spec("5-session return", "Rentabilidad a 5 sesiones", "%", "price return", _WEEK, True),
    "return_20d": Spec("20-session return", "Rentabilidad a 20 sesiones", "%", "price return", _MONTH, True),
    "market_return_20d": Spec(
        "Market's 20-session return",
        "Rentabilidad del mercado a 20 sesiones",
        "%",
        "market return",
        _MONTH,
        True,
    ),
    "volatility_20d": Spec(
        "20-session volatility, annualised",
        "Volatilidad a 20 sesiones, anualizada",
        "%",
        "volatility",
        _MONTH | _YEAR,
    ),
    "momentum_12_1": Spec("12-1 month momentum", "Momento de 12-1 meses", "%", "price return", _YEAR, True),
    "high_52w": Spec(
        "52-week closing high", "Máximo de cierre de 52 semanas", MONEY, "price level", _window(52)
    ),
    "low_52w": Spec(
        "52-week closing low", "Mínimo de cierre de 52 semanas", MONEY, "price level", _window(52)
    ),
    "sma_50": Spec("50-session average", "Media de 50 sesiones", MONEY, "price level", _window(50)),
    "sma_200": Spec("200-session average", "Media de 200 sesiones", MONEY, "price level", _window(200)),
    "close_vs_sma_50": Spec(
        "Close against the 50-session average",
        "Cierre frente a la media de 50 sesiones",
        "%",
        "price level",
        _window(50),
        True,
    ),
    "ema_10": Spec("10-session EMA", "Media exponencial de 10 sesiones", MONEY, "price level", _window(10)),
    "macd": Spec("MACD line", "Línea MACD", "", "macd"),
    "macd_signal": Spec("MACD signal line", "Señal del MACD", "", "macd"),
    "macd_histogram": Spec("MACD histogram", "Histograma del MACD", "", "macd"),
    "rsi_14": Spec("RSI", "RSI", "", "rsi", _window(14)),
    "bollinger_upper": Spec(
        "Upper Bollinger band", "Banda de Bollinger superior", MONEY, "price level", _window(20)
    ),
    "bollinger_middle": Spec(
        "Middle Bollinger band", "Banda de Bollinger central", MONEY, "price level", _window(20)
    ),
    "bollinger_lower": Spec(
        "Lower Bollinger band", "Banda de Bollinger inferior", MONEY, "price level", _window(20)
    ),
    "atr_14": Spec(
        "Average true range", "Rango verdadero medio", MONEY, "atr volatility price level", _window(14)
    ),
    "vwma_20": Spec(
        "Volume-weighted average", "Media ponderada por volumen", MONEY, "price volume level", _window(20)
    ),
    "mfi_14": Spec("Money flow index", "Índice de flujo de dinero", "", "mfi", _window(14)),
    "score_technical": Spec("Technical score", "Puntuación técnica", "", ""),
}
_FUNDAMENTAL = {
    "revenue": Spec("Quarterly revenue", "Ingresos del trimestre", MONEY, "revenue", _QUARTER),
    "operating_income": Spec(
        "Quarterly operating income", "Resultado operativo del trimestre", MONEY, "operating", _QUARTER
    ),
    "net_income": Spec("Quarterly net income", "Beneficio neto del trimestre", MONEY, "profit", _QUARTER),
    "eps_diluted": Spec("Quarterly diluted EPS", "BPA diluido del trimestre", MONEY, "eps profit", _QUARTER),
    "operating_cash_flow": Spec(
        "Quarterly operating cash flow", "Flujo de caja operativo del trimestre", MONEY, "cash", _QUARTER
    ),
    "revenue_growth": Spec(
        "Revenue growth, year on year",
        "Crecimiento interanual de los ingresos",
        "%",
        "revenue growth",
        _YEAR_ON_YEAR,
        True,
    ),
    "net_income_growth": Spec(
        "Net income growth, year on year",
        "Crecimiento interanual del beneficio",
        "%",
        "profit growth",
        _YEAR_ON_YEAR,
        True,
    ),
    "operating_margin": Spec("Operating margin", "Margen operativo", "%", "operating margin", _QUARTER),
    "net_margin": Spec("Net margin", "Margen neto", "%", "margin profit", _QUARTER),
    "revenue_ttm": Spec("12-month revenue", "Ingresos de 12 meses", MONEY, "revenue", _YEAR),
    "net_income_ttm": Spec("12-month net income", "Beneficio neto de 12 meses", MONEY, "profit", _YEAR),
    "assets": Spec("Assets", "Activos", MONEY, "assets"),
    "liabilities": Spec("Liabilities", "Pasivos", MONEY, "liabilities"),
    "equity": Spec("Equity", "Patrimonio neto", MONEY, "equity"),
    "shares_diluted": Spec("Diluted shares", "Acciones diluidas", "shares", "price"),
    "market_cap": Spec("Market value", "Capitalización", MONEY, "capitalisation price"),
    "pe_ratio": Spec(
        "Price to 12-month earnings",
        "Precio sobre beneficio de 12 meses",
        "x",
        "pe price profit capitalisation",
    ),
    "ps_ratio": Spec(
        "Price to 12-month sales", "Precio sobre ventas de 12 meses", "x", "pe price revenue capitalisation"
    ),
    "pb_ratio": Spec("Price to book", "Precio sobre valor contable", "x", "pe price equity capitalisation"),
    "book_to_price": Spec("Book to price", "Valor contable sobre precio", "", "price equity capitalisation"),
    "dividend": Spec("Latest dividend per share", "Último dividendo por acción", MONEY, "dividend"),
    "insider_purchases": Spec(
        "Insiders' open-market purchases, 90 days",
        "Compras de directivos en el mercado, 90 días",
        MONEY,
        "",
        _NINETY,
    ),
    "insider_sales": Spec(
        "Insiders' open-market sales, 90 days",
        "Ventas de directivos en el mercado, 90 días",
        MONEY,
        "",
        _NINETY,
    ),
    "sue": Spec("Earnings surprise (SUE)", "Sorpresa en beneficios (SUE)", "", "profit"),
    "days_since_report": Spec("Days since the report", "Días desde el informe", "days", ""),
    "score_fundamental": Spec("Fundamental score", "Puntuación fundamental", "", ""),
}
STATED = {
    "revenue": ("Revenue", "Ingresos", "revenue"),
    "operating_income": ("Operating income", "Resultado operativo", "operating"),
    "net_income": ("Net income", "Beneficio neto", "profit"),
    "eps": ("EPS", "BPA", "eps"),
}
"""What `extract` reads from stories: its names, and its subject."""
_FUNDAMENTAL |= {
    f"{metric}_{suffix}": Spec(
        f"{english} {in_english}", f"{spanish}: {in_spanish}", MONEY, subject + " profit" * (metric == "eps")
    )
    for metric, (english, spanish, subject) in STATED.items()
    for suffix, in_english, in_spanish in (
        ("announced", "as announced", "cifra anunciada"),
        ("guidance", "guidance", "previsión"),
        ("guidance_high", "guidance, top of the range", "techo de la previsión"),
    )
}
_NEWS = {
    "news_count": Spec("Stories this week", "Noticias de la semana", "count", "", _WEEK),
    "news_tone": Spec("Mean tone of the stories", "Tono medio de las noticias", "", "tone", _WEEK),
    "score_news": Spec("News score", "Puntuación de noticias", "", ""),
}
_SENTIMENT = {
    "post_count": Spec("Posts this week", "Mensajes de la semana", "count", "", _WEEK),
    "bullish_posts": Spec("Bullish posts", "Mensajes alcistas", "count", "", _WEEK),
    "bearish_posts": Spec("Bearish posts", "Mensajes bajistas", "count", "", _WEEK),
    "post_lean": Spec("Mean lean of the posts", "Sesgo medio de los mensajes", "", "tone", _WEEK),
    "score_sentiment": Spec("Sentiment score", "Puntuación de sentimiento", "", ""),
}
_PLAN = {
    "entry": Spec("Proposed entry", "Entrada propuesta", MONEY, "price level"),
    "stop": Spec("Proposed stop", "Stop propuesto", MONEY, "price level"),
    "target": Spec("Proposed target", "Objetivo propuesto", MONEY, "price target level"),
}
_PORTFOLIO = {
    "position_weight": Spec(
        "The position's share of the portfolio", "Peso de la posición en la cartera", "%", ""
    ),
    "position_gain": Spec(
        "The position's gain on its cost", "Ganancia de la posición sobre su coste", "%", "", change=True
    ),
    "horizon": Spec(
        "The investor's horizon, in sessions", "Horizonte del inversor, en sesiones", "count", ""
    ),
}
OUTCOME_IDS = ("outcome_1", "outcome_2", "outcome_3")
"""The newest first."""
_MEMORY = dict.fromkeys(
    OUTCOME_IDS,
    Spec(
        "Return beyond the market after an earlier decision",
        "Rentabilidad sobre el mercado tras una decisión anterior",
        "%",
        "",
        change=True,
    ),
)
_TOPICS: dict[Topic, dict[str, Spec]] = {
    "technical": _TECHNICAL,
    "fundamental": _FUNDAMENTAL,
    "news": _NEWS,
    "sentiment": _SENTIMENT,
    "plan": _PLAN,
    "portfolio": _PORTFOLIO,
    "memory": _MEMORY,
}
CATALOG = {key: spec for specs in _TOPICS.values() for key, spec in specs.items()}
_TOPIC_OF = {key: topic for topic, specs in _TOPICS.items() for key in specs}


def fact_name(key: str, lang: str) -> str:
    return CATALOG[key].spanish if label_language(lang) == "es" else CATALOG[key].english


def make_fact(
    key: str,
    value: float,
    *,
    end: date,
    source: str,
    known_at: datetime,
    start: date | None = None,
    currency: str = "",
    assumed: bool = False,
) -> Fact:
    spec = CATALOG[key]
    return Fact(
        id=key,
        label=spec.english,
        value=float(f"{value:.13g}") + 0.0,  # no float dust, and no negative zero
        unit=currency if spec.unit == MONEY else spec.unit,
        period=f"{start}/{end}" if start else str(end),
        source=source,
        known_at=known_at,
        topic=_TOPIC_OF[key],
        assumed=assumed,
    )
