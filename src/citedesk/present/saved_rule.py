"""This module words a saved rule's view, in the same way for reports, proposals and digests."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import term
from citedesk.records.saved_rules import RuleTest, SavedRuleView
from citedesk.text.formatting import format_day, one_line

_MOST_NAMED = 8
SIGNAL_NAMES = {
    "value": Phrase("value"),
    "surprise": Phrase("earnings surprise"),
    "momentum": Phrase("long-term momentum"),
    "reversal": Phrase("short-term reversal"),
    "news": Phrase("news tone"),
    "sentiment": Phrase("the mood of posts"),
}
_FREQUENCIES = {
    "daily": Phrase("It decides every day."),
    "weekly": Phrase("It decides once a week."),
    "monthly": Phrase("It decides once a month."),
}
_FINDINGS = {
    "edge": Phrase("Its own backtest found an edge, which need not last."),
    "no_edge": Phrase("Its own backtest found no edge."),
    "too_short": Phrase("Its own backtest was too short to show an edge."),
}


def finding_in_words(backtest: RuleTest | None) -> Phrase:
    """Say what a rule's own backtest found. None stands for a result that was not known by the cutoff."""
    if backtest is None:
        return Phrase("Its own backtest ends after this date, so its result is not shown.")
    if backtest.likely_leak:
        return Phrase(
            "Its own backtest found no edge: the result was too good to be true, and is likely a leak."
        )
    return _FINDINGS[backtest.finding]


def moment_in_words(moment: datetime) -> str:
    """Write the end of a rule's training."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def about_the_rule(view: SavedRuleView, lang: str) -> list[str]:
    """Return sentences on how the rule was made, and how often it decides."""
    day = format_day(view.trained_until.date(), lang)
    if view.by_hand:
        origin = Phrase("Its weights were set by hand, and its training ended on {day}.", day=day)
    else:
        origin = Phrase("Its weights were learnt from returns up to {day}.", day=day)
    sentences: list[str] = [origin, _FREQUENCIES[view.every or "weekly"]]
    if view.sell_below_bp is None:
        sentences.append(Phrase("It is long only, so it never says sell."))
    return sentences


def cautions(view: SavedRuleView) -> list[str]:
    """Return the sentences that go wherever a view is shown."""
    sentences: list[str] = [finding_in_words(view.backtest)]
    if view.in_universe is False:
        sentences.append(Phrase("This stock is outside the universe that it was trained on."))
    return sentences


def view_detail(view: SavedRuleView, lang: str) -> str:
    """Return what a quick report and the terminal say after the view."""
    return translate(Phrase.joined(" ", [*cautions(view), *about_the_rule(view, lang)]), lang)


def view_title(view: SavedRuleView, lang: str) -> str:
    """Return the heading of a view."""
    return translate(Phrase("The saved rule “{name}”", name=view.name), lang)


def why_no_view(view: SavedRuleView) -> Phrase:
    """Say why a rule gives no view, with nothing that it learnt."""
    if view.why_no_view == "in_training":
        return Phrase(
            "The saved rule “{name}” gives views only after its training, which ended at {moment}.",
            name=view.name,
            moment=moment_in_words(view.trained_until),
        )
    if view.why_no_view == "too_few_stocks":
        return Phrase(
            "The saved rule “{name}” gives no view, as there are too few stocks to rank this one among.",
            name=view.name,
        )
    return Phrase("The saved rule “{name}” gives no view, as none of its signals has data.", name=view.name)


def notes_on_rule(name: str, backtest: RuleTest | None, outside: Sequence[str]) -> list[str]:
    """Name the rule, say what its backtest found, and name the first few stocks that it was not trained on."""
    sentences: list[str] = [Phrase("The saved rule is “{name}”.", name=name), finding_in_words(backtest)]
    if not outside:
        return sentences
    named: str = ", ".join(one_line(ticker) for ticker in outside[:_MOST_NAMED])
    if len(outside) > _MOST_NAMED:
        named = Phrase("{tickers} and {others:,} more", tickers=named, others=len(outside) - _MOST_NAMED)
    return [*sentences, Phrase("Outside the universe that it was trained on: {tickers}.", tickers=named)]


def notes_on_views(views: Mapping[str, SavedRuleView]) -> list[str]:
    """Return what goes under a table of several stocks' views. Stocks on two exchanges can have two rules."""
    sentences: list[str] = []
    for name in dict.fromkeys(view.name for view in views.values()):
        own = {ticker: view for ticker, view in views.items() if view.name == name}
        if given := [view for view in own.values() if view.action]:
            outside = sorted(ticker for ticker, view in own.items() if view.in_universe is False)
            sentences += notes_on_rule(name, given[0].backtest, outside)
        else:
            sentences.append(why_no_view(next(iter(own.values()))))
    return sentences


def view_cell(view: SavedRuleView | None) -> str:
    """Return a view's action for a table, or nothing if it has none."""
    return term(view.action) if view and view.action else ""
