"""The fixed words of reports, in English and Spanish."""

from citedesk.text.formatting import label_language

_LABELS = {
    "as_of": ("as of", "a fecha de"),
    "decision": ("Decision", "Decisión"),
    "rating": ("rating", "calificación"),
    "agreement": ("{share:.0%} of {count} repeats agree", "coinciden el {share:.0%} de {count} repeticiones"),
    "rule": ("The plain rule", "La regla simple"),
    "no_answer": ("No answer", "Sin respuesta"),
    "rule_detail": (
        "verdict {verdict}, disagreement {disagreement}, {seated} of 4 analysts seated",
        "veredicto {verdict}, desacuerdo {disagreement}, {seated} de 4 analistas presentes",
    ),
    "meaning_buy": ("expected to beat the market", "se espera que supere al mercado"),
    "meaning_sell": ("expected to lag the market", "se espera que quede por detrás del mercado"),
    "meaning_hold": ("no view", "sin opinión"),
    "reasons": ("Reasons", "Razones"),
    "against": ("The case against", "Argumentos en contra"),
    "proposal": ("The trader's proposal", "Propuesta del operador"),
    "proposal_note": ("A proposal, not data and not an order.", "Es una propuesta, no un dato ni una orden."),
    "horizon": ("Horizon: {count} sessions", "Horizonte: {count} sesiones"),
    "position": ("Your position", "Su posición"),
    "gaps": ("Gaps", "Lagunas"),
    "no_gaps": ("None.", "Ninguna."),
    "desk": ("What the desk said", "Lo que dijo la mesa"),
    "analysts": ("Analysts", "Analistas"),
    "debate": ("Debate", "Debate"),
    "trade_and_risk": ("Trade and risk", "Operación y riesgo"),
    "round": ("round", "ronda"),
    "sources": ("Sources", "Fuentes"),
    "fact": ("Fact", "Dato"),
    "value": ("Value", "Valor"),
    "period": ("Period", "Periodo"),
    "source": ("Source", "Fuente"),
    "known_at": ("Known at (UTC)", "Conocido el (UTC)"),
    "assumed": ("assumed", "supuesto"),
    "post": ("Post", "Mensaje"),
    "chart": ("Close, up to the cutoff", "Cierre, hasta el corte"),
    "chart_adjusted": ("Adjusted close, up to the cutoff", "Cierre ajustado, hasta el corte"),
    "disclaimer": (
        "This is research, not investment advice.",
        "Esto es análisis, no asesoramiento de inversión.",
    ),
    "cutoff": ("Nothing known after {time} UTC was used.", "No se usó nada conocido después del {time} UTC."),
    "by_rules": (
        "No model was used: the decision is the rule's, and the prose comes from templates.",
        "No se usó ningún modelo: la decisión es la de la regla y el texto sale de plantillas.",
    ),
    "by_model": (
        "Written by {model}. Code checked every figure against its source, but not the reasoning.",
        "Escrito por {model}. El código comprobó cada cifra con su fuente, pero no el razonamiento.",
    ),
    "quarter": ("quarter", "trimestre"),
    "year": ("year", "año"),
    "brief": ("Weekly brief", "Informe semanal"),
    "week": ("The week", "La semana"),
    "stories": ("Stories", "Noticias"),
    "tone": ("tone", "tono"),
    "quiet": ("No news this week.", "Sin noticias esta semana."),
    "no_model": (
        "No model was used: the prose comes from templates.",
        "No se usó ningún modelo: el texto sale de plantillas.",
    ),
    "writer": ("Writer", "Redactor"),
    "made_up": ("The data is made up.", "Los datos son inventados."),
    "buy": ("Buy", "Comprar"),
    "hold": ("Hold", "Mantener"),
    "sell": ("Sell", "Vender"),
    "very_bearish": ("very bearish", "muy bajista"),
    "bearish": ("bearish", "bajista"),
    "neutral": ("neutral", "neutral"),
    "bullish": ("bullish", "alcista"),
    "very_bullish": ("very bullish", "muy alcista"),
    "even": ("even", "empate"),
    "proceed": ("proceed", "adelante"),
    "reduce": ("reduce", "reducir"),
    "reject": ("reject", "rechazar"),
    "fundamental": ("Fundamental analyst", "Analista fundamental"),
    "technical": ("Technical analyst", "Analista técnico"),
    "news": ("News analyst", "Analista de noticias"),
    "sentiment": ("Sentiment analyst", "Analista de sentimiento"),
    "bull": ("Bull", "Alcista"),
    "bear": ("Bear", "Bajista"),
    "facilitator": ("Facilitator", "Moderador"),
    "trader": ("Trader", "Operador"),
    "risk_aggressive": ("Aggressive risk voice", "Riesgo: voz agresiva"),
    "risk_neutral": ("Neutral risk voice", "Riesgo: voz neutral"),
    "risk_conservative": ("Conservative risk voice", "Riesgo: voz conservadora"),
    "solo": ("One call", "Una llamada"),
    "manager": ("Fund manager", "Gestor del fondo"),
}


def label(key: str, lang: str = "en", **values: object) -> str:
    """A key with no entry, such as a user's own role, stands for itself."""
    return _LABELS[key][label_language(lang) == "es"].format(**values) if key in _LABELS else key


def turn_label(turn_id: str, lang: str = "en") -> str:
    """`bull_2` is "Bull, round 2"."""
    turn_id, mark, repeat = turn_id.partition("#")
    role, _, number = turn_id.rpartition("_")
    if number.isdecimal() and role in _LABELS:
        return f"{label(role, lang)}, {label('round', lang)} {number} {mark}{repeat}".rstrip()
    return f"{label(turn_id, lang)} {mark}{repeat}".rstrip()
