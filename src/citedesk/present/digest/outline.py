"""This module decides what goes on a digest's one page, however many stocks it covers."""

from dataclasses import dataclass

from citedesk.i18n import Phrase, translate
from citedesk.present.digest import words
from citedesk.present.digest.entries import Entry, NoteLine, entry_of, note_line, why_no_note
from citedesk.present.digest.paths import without_folders
from citedesk.present.labels import term
from citedesk.records.digest import Digest, DigestStock
from citedesk.text.formatting import format_day, one_line

IN_FULL, IN_BRIEF = 30, 30
_MOST_QUIET, _MOST_PROBLEMS, _MOST_TICKERS, _LONGEST_PROBLEM = 60, 6, 8, 400


@dataclass(frozen=True)
class Outline:
    """An outline is a digest in the reader's language. A part that has nothing to say is empty."""

    title: str
    dateline: str
    headline: str
    period: str
    problems: list[str]
    problem_count: int
    entries: list[Entry]
    """These stocks are shown in full."""
    brief_entries: list[Entry]
    """These come next, and get a line each."""
    left_out: str
    """This counts the other stocks that need attention."""
    other_notes: list[NoteLine]
    """These are the published notes on stocks that are not shown in full."""
    cost: str
    quiet: str
    small_print: str


def outline_of(
    digest: Digest,
    language: str,
    *,
    in_full: int = IN_FULL,
    in_brief: int = IN_BRIEF,
    with_paths: bool = False,
) -> Outline:
    """Word a digest. The folders of the user's machine are named only `with_paths`, as a terminal wants."""
    notes = {note.ticker: note for note in digest.notes}
    entries = [
        entry_of(stock, notes.get(stock.ticker), language) for stock in digest.stocks[: in_full + in_brief]
    ]
    shown = {entry.stock.ticker for entry in entries[:in_full]}
    other_notes = [note for note in digest.notes if note.ticker not in shown and note.outcome == "published"]
    problems = _problems(digest, language, with_paths)
    return Outline(
        title=translate(words.title(digest), language),
        dateline=translate(Phrase("Digest as of {day}", day=format_day(digest.as_of, language)), language),
        headline=translate(words.headline(digest, language), language),
        period=translate(words.period(digest, language), language),
        problems=_first_problems(problems, language),
        problem_count=len(problems),
        entries=entries[:in_full],
        brief_entries=entries[in_full:],
        left_out=translate(left_out(len(digest.stocks) - len(entries)), language),
        other_notes=[note_line(note, language) for note in other_notes[:in_brief]],
        cost=translate(words.cost_of_notes(digest, language), language) if digest.notes else "",
        quiet=translate(_quiet(digest.quiet, language), language),
        small_print=translate(words.small_print(digest), language),
    )


def left_out(count: int) -> str:
    """Say how many stocks that need attention found no room, if any did."""
    if not count:
        return ""
    return Phrase.plural(
        "{count:,} more stock needs attention.", "{count:,} more stocks need attention.", count
    )


def _quiet(stocks: list[DigestStock], language: str) -> str:
    """List the quiet stocks. One with a reason too slight to press gets a word for it, and comes first."""
    names = []
    for stock in sorted(stocks, key=lambda stock: not stock.reasons):
        ticker = one_line(stock.ticker, words.LONGEST_TICKER)
        asides = ", ".join(translate(aside, language) for aside in _asides(stock))
        names.append(f"{ticker} ({asides})" if asides else ticker)
    return _listed(names, _MOST_QUIET)


def _asides(stock: DigestStock) -> list[Phrase]:
    if not stock.reasons:
        return []
    codes = {reason.code for reason in stock.reasons}
    asides = {
        "rule_changed": Phrase("rule now {view}", view=term(stock.rule or "none")),
        "results": Phrase("new figures"),
        "guidance": Phrase("guidance"),
        "stale_data": Phrase("late prices"),
    }
    return [aside for code, aside in asides.items() if code in codes]


def _listed(tickers: list[str], most: int) -> str:
    named = ", ".join(tickers[:most])
    if len(tickers) > most:
        return Phrase("{tickers} and {others:,} more", tickers=named, others=len(tickers) - most)
    return named


def _problems(digest: Digest, language: str, with_paths: bool) -> list[str]:
    """Return each problem once. Notes that failed for one cause share a line."""
    problems = [translate(Phrase(problem.message), language) for problem in digest.problems]
    tickers_by_cause: dict[str, list[str]] = {}
    for note in digest.notes:
        if note.outcome not in ("published", "awaiting_review", "rejected"):
            cause = translate(why_no_note(note), language)
            # The error of an abandoned note could quote a draft that failed its checks.
            if note.error and note.outcome not in ("capped", "abandoned"):
                cause = note.error.message
            tickers_by_cause.setdefault(cause, []).append(one_line(note.ticker, words.LONGEST_TICKER))
    for cause, tickers in tickers_by_cause.items():
        failed = Phrase("No note on {tickers}. {cause}", tickers=_listed(tickers, _MOST_TICKERS), cause=cause)
        problems.append(translate(failed, language))
    lines = [one_line(problem) for problem in problems]
    return list(dict.fromkeys(lines if with_paths else map(without_folders, lines)))


def _first_problems(problems: list[str], language: str) -> list[str]:
    first = [one_line(problem, _LONGEST_PROBLEM) for problem in problems[:_MOST_PROBLEMS]]
    if others := len(problems) - len(first):
        more = Phrase.plural("And {count:,} more problem.", "And {count:,} more problems.", others)
        first.append(translate(more, language))
    return first
