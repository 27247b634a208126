"""This module lists the words that give a figure its direction, its precision and its subject."""

from enum import Enum, auto


class Kind(Enum):
    """These are the ways in which a word can bear on a figure's sign."""

    VERB = auto()
    """A verb names a movement, as in "fell 5%"."""
    NOUN = auto()
    """A noun names a movement, as in "a fall of 5%" or "a 5% fall"."""
    ADVERB = auto()
    """An adverb names a movement only right beside the figure: "down 5%", but not "a lower margin of 5%"."""
    RESULT = auto()
    """The word gives the sign of an amount, as in "a loss of $5 million"."""
    SIZE = auto()
    """The word names an amount that may be given without its sign, as in "a move of 5%"."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _regular(stems: str) -> str:
    """Return English verbs with their -s, -ed and -ing forms."""
    return " ".join(f"{s} {s}s {s.removesuffix('e')}ed {s.removesuffix('e')}ing" for s in stems.split())


def _spanish(stems: str) -> str:
    """Return the common forms of Spanish -ar verbs, from their stems."""
    return " ".join(stem + end for stem in stems.split() for end in ("a", "an", "ó", "aron", "ado", "ando"))


_UP_VERBS = (
    _regular("increase gain climb jump surge soar advance improve expand widen raise boost spike rebound")
    + " "
    + _regular("appreciate accelerate skyrocket strengthen recover lift hike swell balloon rocket")
    + " rise rises rose risen rising grow grows grew grown growing rally rallies rallied rallying leapt added "
    + _spanish("aument avanz mejor repunt increment dispar elev revaloriz")
    + " sube suben subió subieron subido subiendo crece crecen creció crecieron crecido creciendo"
)
_DOWN_VERBS = (
    _regular(
        "decrease decline plunge tumble slump retreat narrow reduce plummet dive crash weaken compress erode "
        "crater collapse nosedive dwindle soften"
    )
    + " fall falls fell fallen falling drop drops dropped dropping slide slides slid sliding slip slips "
    + "slipped dip dips dipped sink sinks sank sunk shed sheds shrink shrinks shrank shrunk cut cuts slashed "
    + "contracted cutting lowered lowers lowering slashes trims trimmed eased tanked slowed depreciated "
    + _spanish("baj desplom recort rebaj empeor")
    + " cae caen cayó cayeron caído cayendo disminuye disminuyó disminuyeron desciende descendió descendieron"
    + " retrocede retrocedió retrocedieron reduce redujo redujeron cede cedió hunde hundió"
)
_UP_NOUNS = (
    "increase increases rise gain gains jump surge rally advance improvement expansion growth uptick rebound "
    "upside climb subida alza aumento incremento crecimiento avance repunte mejora revalorización"
)
_DOWN_NOUNS = (
    "decrease decreases decline declines fall drop plunge slump slide dip reduction contraction selloff "
    "pullback drawdown downside cut caída bajada descenso disminución retroceso desplome recorte reducción"
)
_GAINS = (
    "profit profits income earnings earned positive surplus return returned returns beneficio beneficios ganancia "
    "ganancias gana ganó ganaron ganado superávit rentabilidad rindió"
)
_LOSSES = "loss losses lost lose loses losing deficit negative pérdida pérdidas pierde perdió perdieron perdido déficit"
_SIZES = (
    "move moved change changed swing difference gap expense expenses cost costs charge charges outflow used "
    "burn burned burnt outflows paid spent payments purchases repurchases repurchased "
    "depreciation amortization allowance less "
    "movimiento cambio varió variación diferencia gasto gastos coste costes"
)

DIRECTIONS: dict[str, tuple[int, Kind]] = {
    word: meaning
    for words, meaning in (
        (_UP_VERBS, (1, Kind.VERB)),
        (_DOWN_VERBS, (-1, Kind.VERB)),
        (_UP_NOUNS, (1, Kind.NOUN)),
        (_DOWN_NOUNS, (-1, Kind.NOUN)),
        ("up higher arriba", (1, Kind.ADVERB)),
        ("down lower off abajo", (-1, Kind.ADVERB)),
        (_GAINS, (1, Kind.RESULT)),
        (_LOSSES, (-1, Kind.RESULT)),
        (_SIZES, (0, Kind.SIZE)),
    )
    for word in words.split()
}
SIGNED_NAMES = _words("growth crecimiento") | (_words(_GAINS) - _words("gana ganó ganaron ganado earned"))
"""These name quantities that can be negative, as in "growth of −3%"."""
LOST = _words("lost lose loses losing pierde perdió perdieron perdido")
"""With an amount of money, these name a loss. With a percentage they name a fall."""
BY_SIZE = _words("loss losses deficit used")
"""With these in its subject, a figure is the size of something negative."""
BETTER_OR_WORSE = _words(
    _regular("improve strengthen weaken recover") + " improvement mejora mejoró mejoraron empeoró empeoraron"
)
"""These do not say which way a cost or a loss went."""
RELATIVE = dict.fromkeys(_words("above more más encima"), 1) | dict.fromkeys(
    _words("below under beneath short shy off less menos debajo"), -1
)
"""After a percentage these give its sign: "5% below its average"."""

HEDGES = dict.fromkeys(
    _words("about around roughly approximately approx some nearly almost near circa unos unas casi cerca "
           "alrededor aproximadamente torno"),
    "about",
) | dict.fromkeys(
    _words("over above more exceeding exceeds exceeded least topped north más encima superior supera"), "above"
) | dict.fromkeys(_words("under below less fewer south within menos debajo inferior"), "below")  # fmt: skip
FILLERS = frozenset(HEDGES) | _words(
    "a an the its his her their our another just only than by of further net un una el la de del en otro solo que por"
)
COPULAS = _words("is are was were been totaled totalled es fue son fueron")
LEVEL_LINKS = _words("to at from toward towards reaching hasta desde al")
COMPARISONS = _words("from against versus vs compared desde frente")
CAUSES = _words(
    "because due driven thanks owing reflecting resulting primarily mainly largely principally amid porque debido "
    "gracias"
)
BREAKS = (
    (COMPARISONS - {"from", "desde"})
    | CAUSES
    | _words(
        "and but while whereas with which after despite although though yet including offset "
        "y pero mientras con tras aunque pese"
    )
)

NEGATORS = _words(
    "not never cannot didn't doesn't don't hasn't haven't hadn't isn't wasn't weren't aren't won't failed fails "
    "stopped ceased denied denies nunca"
)
DENIALS = NEGATORS | {"no", "without", "neither", "nor"}
FORECASTS = _words(
    "expect expects expected expecting forecast forecasts forecasted forecasting guide guides guided guiding "
    "guidance outlook projects projected projecting anticipate anticipates anticipated predicts predicted "
    "modeling modelling prevé prevén previsión espera esperan pronostica"
)
"""These words make the figures after them forecasts."""
PAST = _words(
    "was were reported posted had earned generated came totaled totalled delivered achieved rose fell grew"
)
ESTIMATES = _words("estimate estimates consensus expectation expectations expected consenso")
"""Right beside a figure, these make it the estimate and not the result."""
MAY_FORECAST = FORECASTS | _words(
    "will would could may might should plan plans planned intend intends estimate estimates estimated consensus "
    "expectation expectations projection projections target targets targeting aims goal future remaining due "
    "mature matures maturities maturity thereafter commitment commitments committed scheduled sees see "
    "believe believes likely poised set ahead upcoming next warned warns warning assumes assumptions potential "
    "looking street analysts objective pt estimación consenso próximo"
)
"""A sentence or a table that has one of these may be about the future."""

SUBJECTS: dict[str, str] = {
    phrase: subject
    for subject, phrases in {
        "return": "return,returns,returned,momentum,rentabilidad,rindió",
        "level": "stop,entry,target,support,resistance,band,average,sma,ema,vwma,soporte,resistencia,media",
        "growth": "growth,crecimiento",
        "payout": "buyback,buybacks,repurchase,repurchases,recompra",
        "penalty": "fine,fined,penalty,multa",
        "shorts": "short interest",
        "revenue": "revenue,revenues,sales,top line,ingresos,ventas,facturación,facturó",
        "profit": "net income,profit,profits,earnings,earned,net loss,bottom line,beneficio,beneficios,ganancias",
        "operating": "operating income,operating profit,operating loss,ebit,ebitda,resultado operativo",
        "eps": "eps,per share,a share,por acción,bpa",
        "margin": "margin,margins,margen,márgenes",
        "assets": "assets,activos",
        "liabilities": "liabilities,debt,pasivo,pasivos,deuda",
        "equity": "equity,book,roe,patrimonio,valor contable",
        "cash": "cash,fcf,caja,efectivo",
        "capex": "capex,capital expenditure,capital expenditures,capital spending",
        "research": "r&d,i+d",
        "tax": "tax rate,tax charge,tasa impositiva,tipo impositivo",
        "impairment": "impairment,write-down,deterioro",
        "capital": "invested capital,roic,capital invertido",
        "share_count": "share count,dilution,dilución",
        "dividend": "dividend,dividends,dividendo,dividendos",
        "price": "stock,shares,price,close,closed,finished,settled,ended the,"
        "acción,acciones,precio,cierre,cerró,cotización",
        "market": "market,dow,s&p,index,benchmark,universe,peers,mercado,índice,universo",
        "capitalisation": "market cap,market capitalization,market capitalisation,market value,valuation,"
        "enterprise value,capitalización,valoración",
        "volatility": "volatility,volatile,vol,volatilidad",
        "volume": "volume,volumen",
        "rsi": "rsi,relative strength",
        "mfi": "mfi,money flow",
        "macd": "macd",
        "atr": "atr,true range",
        "pe": "p/e,p/b,p/s,pe,price-to-book,price-to-sales,price-to-earnings,multiple,múltiplo,"
        "ev/sales,ev/ebit,ev/ebitda,ev/fcf",
        "tone": "tone,sentiment,lean,tono,sentimiento",
        "target": "price target,target price,precio objetivo",
    }.items()
    for phrase in phrases.split(",")
}
VAGUE_SUBJECTS = _words("price market return level growth")
"""These turn up in sentences about anything."""
VARIETIES: dict[str, str] = {
    phrase: variety
    for variety, phrases in {
        "net": "net margin,net margins,margen neto",
        "operating": "operating margin,operating margins,margen operativo,operating cash",
        "gross": "gross margin,gross margins,gross profit,margen bruto",
        "free": "free cash",
        "forward": "forward p/e,forward earnings,forward multiple",
        "consensus": "consensus target,consensus price,analyst target,analysts target",
    }.items()
    for phrase in phrases.split(",")
}
"""These phrases tell apart measures that have one subject."""
NOT_A_NAME = frozenset(SUBJECTS) | frozenset(DIRECTIONS) | FILLERS | LEVEL_LINKS | COPULAS | _words(
    "target stop entry support resistance score ratio total beta sma ema vwma roe p/b p/s with and has had"
)  # fmt: skip
"""A number after one of these is a figure, whatever the capitals."""
