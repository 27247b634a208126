"""This module gives readers' words for what records hold as codes: roles, stances, states and gaps."""

from citedesk.catalog import fact_name
from citedesk.evidence.gaps import GAP_MESSAGES
from citedesk.i18n import Phrase, translate
from citedesk.records.evidence import Gap

_ROLES = {
    "fundamental": Phrase("Fundamental analyst"),
    "technical": Phrase("Technical analyst"),
    "news": Phrase("News analyst"),
    "sentiment": Phrase("Sentiment analyst"),
    "bull": Phrase("Bull"),
    "bear": Phrase("Bear"),
    "facilitator": Phrase("Facilitator"),
    "trader": Phrase("Trader"),
    "risk_aggressive": Phrase("Aggressive risk voice"),
    "risk_neutral": Phrase("Neutral risk voice"),
    "risk_conservative": Phrase("Conservative risk voice"),
    "solo": Phrase("One call"),
    "manager": Phrase("Fund manager"),
    "writer": Phrase("Writer"),
}
_STANCES = {
    "buy": Phrase("Buy"),
    "hold": Phrase("Hold"),
    "sell": Phrase("Sell"),
    "no_answer": Phrase("No answer"),
    "very_bearish": Phrase("very bearish"),
    "bearish": Phrase("bearish"),
    "neutral": Phrase("neutral"),
    "bullish": Phrase("bullish"),
    "very_bullish": Phrase("very bullish"),
    "even": Phrase("even"),
    "proceed": Phrase("proceed"),
    "reduce": Phrase("reduce"),
    "reject": Phrase("reject"),
}
_SPANS = {
    "quarter": Phrase("quarter"),
    "half": Phrase("half-year"),
    "year_to_date": Phrase("year to date"),
    "year": Phrase("year"),
}
_REPORT_PARTS = {
    "as_of": Phrase("as of"),
    "decision": Phrase("Decision"),
    "rule": Phrase("The plain rule"),
    "reasons": Phrase("Reasons"),
    "against": Phrase("The case against"),
    "gaps": Phrase("Gaps"),
    "analysts": Phrase("Analysts"),
    "debate": Phrase("Debate"),
    "trade_and_risk": Phrase("Trade and risk"),
    "week": Phrase("The week"),
    "stories": Phrase("Stories"),
    "tone": Phrase("tone"),
    "quiet": Phrase("No news this week."),
}
_WHY_NO_NEWS = {
    "none_imported": Phrase(
        "No news had been imported up to this date, so the week may not have been quiet."
    ),
    "none_for_stock": Phrase(
        "No news had been imported for this stock, so the week may not have been quiet."
    ),
    "ended": Phrase("The imported news ends on {last}, so the week may not have been quiet."),
    None: Phrase("The workspace had no stories from the seven days before the cutoff."),
}
"""Missing data is not an absence of events. Only a brief's gap records which it was."""
_LABELS = _ROLES | _STANCES | _SPANS | _REPORT_PARTS

# fmt: off
_TERMS: dict[str, Phrase] = {
    phrase: phrase
    for phrase in (
        # How runs, tasks, steps and calls stand
        Phrase("published"), Phrase("awaiting review"), Phrase("rejected"), Phrase("approved"),
        Phrase("abandoned"), Phrase("capped"), Phrase("success"), Phrase("handoff"), Phrase("unfinished"),
        Phrase("stopped"), Phrase("stopping"), Phrase("waiting"),
        Phrase("queued"), Phrase("running"), Phrase("done"), Phrase("failed"), Phrase("writing"),
        Phrase("redrafting"), Phrase("dropped"), Phrase("skipped"), Phrase("no data"), Phrase("denied"),
        Phrase("sent"), Phrase("throttled"),
        # Kinds of audit entry
        Phrase("started"), Phrase("finished"), Phrase("resumed"), Phrase("check"), Phrase("note"),
        Phrase("gap"), Phrase("tool"), Phrase("message"), Phrase("answer"), Phrase("permission"),
        # Backtests
        Phrase("scoring"), Phrase("simulating the desk"), Phrase("edge"), Phrase("no edge"),
        Phrase("too short"), Phrase("market"), Phrase("technical"), Phrase("sentiment"), Phrase("linear"),
        Phrase("rule"), Phrase("desk"), Phrase("desk_unfiltered"), Phrase("model"), Phrase("model_one_call"),
        Phrase("custom"), Phrase("low"), Phrase("medium"), Phrase("high"), Phrase("daily"), Phrase("weekly"),
        Phrase("monthly"), Phrase("none"), Phrase("fitted"), Phrase("size"), Phrase("value"), Phrase("momentum"),
        Phrase("surprise"), Phrase("reversal"),
        Phrase("likely leak"), Phrase("trial set aside"), Phrase("trial restored"),
        # Decisions
        Phrase("strong_buy"), Phrase("buy"), Phrase("hold"), Phrase("sell"), Phrase("strong_sell"),
        # The store's tables
        Phrase("prices"), Phrase("news"), Phrase("posts"), Phrase("statements"), Phrase("actions"),
        Phrase("insiders"), Phrase("outcomes"),
        # The web server's answer to an unknown address
        Phrase("Not Found."),
    )
}
"""English readers see these values just as records hold them."""
# fmt: on


def label(key: str, lang: str = "en") -> str:
    """Return the name of a role, a stance or a part of a report. An unknown key stands for itself."""
    return translate(label_phrase(key), lang)


def label_phrase(key: str) -> str:
    """Return what `label` does, still to be translated."""
    return _LABELS.get(key, key)


def turn_label(turn_id: str, lang: str = "en") -> str:
    """Return the name of a role's turn: `bull_2` is "Bull, round 2"."""
    turn_id, mark, repeat = turn_id.partition("#")
    role, _, number = turn_id.rpartition("_")
    if number.isdecimal() and role in _ROLES:
        name = translate(Phrase("{role}, round {number}", role=_ROLES[role], number=number), lang)
    elif number.isdecimal() and role == "turn":
        name = translate(Phrase("Message {number}", number=number), lang)
    else:
        name = label(turn_id, lang)
    return f"{name} {mark}{repeat}".rstrip()


def term(value: str) -> str:
    """Return a record's value, such as a state or a strategy, as a phrase. An unknown one stands for itself."""
    return _TERMS.get(value, value)


def describe_gap(gap: Gap, lang: str, *, old_wording: bool = False) -> str:
    """Return what is missing, in the reader's language and with facts by name instead of by id.

    The `old_wording` does not tell missing news from a quiet week. Only the replay of an old run needs it.
    """
    details = dict(gap.details)
    if "facts" in details:
        details["facts"] = "; ".join(fact_name(key, lang) for key in details["facts"].split(", "))
    message = GAP_MESSAGES[gap.code]
    if gap.code == "no_news" and not old_wording:
        message = _WHY_NO_NEWS.get(details.get("status"), message)
    elif gap.code == "no_posts" and not old_wording:
        message = Phrase("The workspace had no posts from the seven days before the cutoff.")
    return translate(message, lang).format(**details)
