"""This module sets a saved rule's view beside the call on page one, and works it out in the appendix."""

from citedesk.i18n import Phrase
from citedesk.present.labels import label
from citedesk.present.note.writing import NoteWriter
from citedesk.present.saved_rule import SIGNAL_NAMES, about_the_rule, cautions
from citedesk.records.note import Block, Paragraph, Section, Table
from citedesk.records.saved_rules import RuleTest, SavedRuleView


def saved_rule_facts(view: SavedRuleView) -> dict[str, float | None]:
    """Return the values of a view that a note can show, under the ids that it gives them."""
    values = {"saved_rule_buy_above": view.buy_above_bp, "saved_rule_sell_below": view.sell_below_bp}
    for name, signal in view.signals.items():
        values |= {f"saved_rule_gain_{name}": signal.gain_bp, f"saved_rule_score_{name}": signal.score}
    if view.backtest:
        values |= {"saved_rule_net": view.backtest.net_pct, "saved_rule_sharpe": view.backtest.sharpe_net}
    return values


def saved_rule_on_page_one(note: NoteWriter) -> list[Block]:
    """Return the view and its cautions. A rule with no view leaves the note as it would be without it."""
    view = note.analysis.saved_rule
    if view is None or view.action is None:
        return []
    answer = Phrase(
        "Cross-check by the saved rule “{name}”: {answer}.",
        name=note.verbatim(view.name),
        answer=note.strong(label(view.action, note.lang)),
    )
    return [Paragraph(text=note.text(answer, *cautions(view)), style="small")]


def saved_rule_section(note: NoteWriter) -> Section:
    """Return each signal's part in the expected gain, and how the rule did in its backtest."""
    view, blocks = note.analysis.saved_rule, list[Block]()
    if view and view.action:
        result = _result(note, view.backtest) if view.backtest else ""
        blocks = [note.paragraph(*about_the_rule(view, note.lang), result, *cautions(view))]
        if view.signals:
            table, total = _workings(note, view)
            blocks += [note.paragraph(*_hurdles(note, view, total)), table]
    title = note.words(Phrase("How the saved rule reached its answer"))
    return Section(id="saved_rule", title=title, blocks=blocks, place="appendix")


def _result(note: NoteWriter, backtest: RuleTest) -> str:
    def shown(key: str, name: str, value: float, unit: str) -> str:
        source = Phrase("the saved rule's backtest, run {run}", run=backtest.run_id)
        period = f"{backtest.start}/{backtest.end}"
        return note.show(
            note.ledger.fact(key, name, value, unit, period=period, source=source, known_at=backtest.known_at)
        )

    net = shown("saved_rule_net", Phrase("The saved rule's net return a year"), backtest.net_pct, "%")
    sharpe = shown("saved_rule_sharpe", Phrase("The saved rule's net Sharpe ratio"), backtest.sharpe_net, "")
    return Phrase(
        "From {start} to {end} it netted {net} a year after costs, with a Sharpe ratio of {sharpe}.",
        start=note.day(backtest.start),
        end=note.day(backtest.end),
        net=net,
        sharpe=sharpe,
    )


def _of_the_rule(note: NoteWriter, view: SavedRuleView, key: str, name: str, value: float) -> str:
    """Enter a value that the rule's file holds, and return its id."""
    source = Phrase("the saved rule “{name}”", name=view.name)
    period = str(view.trained_until.date())
    return note.ledger.fact(key, name, value, "", period=period, source=source, known_at=view.trained_until)


def _hurdles(note: NoteWriter, view: SavedRuleView, total: str) -> list[str]:
    assert view.buy_above_bp is not None
    name = Phrase("The saved rule buys above this gain, in basis points")
    buy = _of_the_rule(note, view, "saved_rule_buy_above", name, view.buy_above_bp)
    sentences: list[str] = [
        Phrase(
            "It expects {gain} basis points against the average stock while a position is held. It buys above "
            "{level}, which covers the cost of the trade.",
            gain=note.fixed(total, 1),
            level=note.fixed(buy, 1),
        )
    ]
    if view.sell_below_bp is not None:
        name = Phrase("The saved rule sells below this gain, in basis points")
        sell = _of_the_rule(note, view, "saved_rule_sell_below", name, view.sell_below_bp)
        sentences.append(Phrase("It sells below {level}.", level=note.fixed(sell, 1)))
    return sentences


def _workings(note: NoteWriter, view: SavedRuleView) -> tuple[Table, str]:
    """Return the table of the signals, and the id of their sum."""
    rows, parts = [], []
    for key, signal in view.signals.items():
        name = SIGNAL_NAMES[key]
        score = note.ledger.fact(
            f"saved_rule_score_{key}",
            Phrase("The saved rule's score on {signal}", signal=name),
            signal.score,
            "",
            period=str(note.evidence.as_of),
            source=Phrase("ranked under the saved rule's settings"),
            known_at=note.evidence.cutoff,
        )
        title = Phrase("Basis points for each unit of score on {signal}", signal=name)
        gain = _of_the_rule(note, view, f"saved_rule_gain_{key}", title, signal.gain_bp)
        title = Phrase("Basis points expected from {signal}", signal=name)
        parts.append(note.ledger.calculate(f"saved_rule_part_{key}", title, f"{score} * {gain}", ""))
        words = note.words(name)
        cells = note.fixed(score, 2), note.fixed(gain, 1), note.fixed(parts[-1], 1)
        rows.append(note.row(words[0].upper() + words[1:], *cells))
    title = Phrase("The saved rule's expected gain, in basis points")
    total = note.ledger.calculate("saved_rule_expected_gain", title, " + ".join(parts), "")
    rows.append(note.row(Phrase("All signals"), "", "", note.fixed(total, 1), strong=True))
    columns = [Phrase("The stock's score"), Phrase("Basis points per unit"), Phrase("Basis points expected")]
    heading = note.words(Phrase("The saved rule's signals"))
    return Table(id="saved_rule", title=heading, columns=["", *map(note.words, columns)], rows=rows), total
