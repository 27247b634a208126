"""This module decides what goes on a digest's one page, however many stocks it covers."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from citedesk.i18n import Phrase, restore_phrase, translate
from citedesk.present.digest import words
from citedesk.present.digest.entries import Entry, NoteLine, entry_of, note_line, text_of
from citedesk.present.digest.stale import SharedStaleness, split_off_shared_staleness
from citedesk.present.labels import term
from citedesk.present.saved_rule import notes_on_rule
from citedesk.records.digest import Digest, DigestNote, DigestStock
from citedesk.records.runs import Failure
from citedesk.text.formatting import format_day, one_line
from citedesk.text.paths import without_folders

IN_FULL, IN_BRIEF = 30, 30
_MOST_QUIET, _MOST_PROBLEMS, _MOST_TICKERS, _LONGEST_PROBLEM = 60, 6, 8, 400
_COMMAND = re.compile(r"`([^`]+)`")


class QuietStock(NamedTuple):
    """A quiet stock is only named, with a few words on any reason that is too slight to press."""

    ticker: str
    asides: str


@dataclass(frozen=True)
class Outline:
    """An outline is a digest in the reader's language. A part that has nothing to say is empty."""

    title: str
    dateline: str
    headline: str
    period: str
    problems: list[str]
    problem_count: int
    pressing_count: int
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
    quiet_stocks: list[QuietStock]
    """These are the ones that `quiet` names."""
    quiet_left_out: int
    small_print: str


def outline_of(
    digest: Digest,
    language: str,
    *,
    in_full: int = IN_FULL,
    in_brief: int = IN_BRIEF,
    in_terminal: bool = False,
    in_app: bool = False,
) -> Outline:
    """Word a digest. The folders of the user's machine are named only `in_terminal`, and no command is `in_app`."""
    title, covered = words.title(digest), len(digest.stocks) + len(digest.quiet)
    digest, stale = split_off_shared_staleness(digest)
    notes = {note.ticker: note for note in digest.notes if not note_failed(note)}
    entries = [
        entry_of(stock, notes.get(stock.ticker), language) for stock in digest.stocks[: in_full + in_brief]
    ]
    shown = {entry.stock.ticker for entry in entries[:in_full]}
    other_notes = [note for note in digest.notes if note.ticker not in shown and note.outcome == "published"]
    problems = _problems(digest, stale, language, in_terminal, in_app)
    period = words.period(digest, covered, language)
    if saved := digest.saved_rule:
        about = notes_on_rule(saved.name, saved.backtest, saved.outside_universe)
        period = Phrase.joined(" ", [period, *about])
    if digest.made_up:
        period = Phrase.joined(" ", [period, Phrase("The data is made up.")])
    rest = left_out(len(digest.stocks) - len(entries))
    if rest:
        rest = Phrase.joined(" ", [rest, Phrase("The digest's JSON has them all.")])
    quiet = _quiet(digest.quiet, language)
    quiet_names = [f"{ticker} ({asides})" if asides else ticker for ticker, asides in quiet]
    return Outline(
        title=translate(title, language),
        dateline=translate(Phrase("Digest as of {day}", day=format_day(digest.as_of, language)), language),
        headline=translate(
            words.headline(digest, sum(len(group.tickers) for group in stale), language), language
        ),
        period=translate(period, language),
        problems=_first_problems(problems, language),
        problem_count=len(problems),
        pressing_count=len(digest.stocks),
        entries=entries[:in_full],
        brief_entries=entries[in_full:],
        left_out=translate(rest, language),
        other_notes=[note_line(note, language) for note in other_notes[:in_brief]],
        cost=translate(words.cost_of_notes(digest, language), language) if digest.notes else "",
        quiet=translate(_listed(quiet_names, _MOST_QUIET), language),
        quiet_stocks=quiet[:_MOST_QUIET],
        quiet_left_out=len(quiet[_MOST_QUIET:]),
        small_print=translate(words.small_print(digest), language),
    )


def note_failed(note: DigestNote) -> bool:
    """Say whether a note that was asked for was not written. One that a person holds or rejects was."""
    return note.outcome not in ("published", "awaiting_review", "rejected")


def left_out(count: int) -> str:
    """Say how many stocks that need attention found no room, if any did."""
    if not count:
        return ""
    return Phrase.plural(
        "{count:,} more stock needs attention.", "{count:,} more stocks need attention.", count
    )


def _quiet(stocks: list[DigestStock], language: str) -> list[QuietStock]:
    """List the quiet stocks. One with a reason too slight to press gets a word for it, and comes first."""
    names = []
    for stock in sorted(stocks, key=lambda stock: not stock.reasons):
        ticker = one_line(stock.ticker, words.LONGEST_TICKER)
        asides = ", ".join(translate(aside, language) for aside in _asides(stock))
        names.append(QuietStock(ticker, asides))
    return names


def _asides(stock: DigestStock) -> list[Phrase]:
    if not stock.reasons:
        return []
    codes = {reason.code for reason in stock.reasons}
    if stock.saved_rule == "hold":  # there are many such changes each week, and none calls for a trade
        codes.discard("saved_rule_changed")
    asides = {
        "rule_changed": Phrase("rule now says {view}", view=term(stock.rule or "none")),
        "saved_rule_changed": Phrase("saved rule now says {view}", view=term(stock.saved_rule or "none")),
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


def _problems(
    digest: Digest, stale: list[SharedStaleness], language: str, in_terminal: bool, in_app: bool
) -> list[str]:
    """Return each problem once. Stocks that are stale or have no note for one cause share a line."""
    problems = [_wording_of(problem, digest, in_app) for problem in digest.problems]
    tickers_by_cause: dict[str, list[str]] = {}
    for note in filter(note_failed, digest.notes):
        tickers_by_cause.setdefault(_why_no_note(note), []).append(note.ticker)
    for cause, tickers in tickers_by_cause.items():
        problems.append(Phrase("No note on {tickers}. {cause}", tickers=_some_of(tickers), cause=cause))
    for group in stale:
        told = {"tickers": _some_of(group.tickers), "cause": text_of(group.reason, language)}
        if in_app:
            problems.append(Phrase("{tickers}: {cause} Fetch or import newer prices.", **told))
        else:
            problems.append(Phrase("{tickers}: {cause} Run `citedesk fetch` or `citedesk import`.", **told))
    lines = [one_line(translate(problem, language)) for problem in problems]
    if not in_terminal:
        lines = [_COMMAND.sub(r"“\1”", without_folders(line)) for line in lines]
    return list(dict.fromkeys(lines))


def _wording_of(problem: Failure, digest: Digest, in_app: bool) -> str:
    """A problem's own phrase can leave out a command, which is of use anywhere but in the app."""
    if problem.in_app:
        phrase = Phrase.from_stored(problem.in_app)
        if in_app or phrase == problem.message:
            return phrase
    return restore_phrase(problem.message, digest.problem_wordings)


def _some_of(tickers: list[str]) -> str:
    return _listed([one_line(ticker, words.LONGEST_TICKER) for ticker in tickers], _MOST_TICKERS)


def _why_no_note(note: DigestNote) -> str:
    if note.outcome == "capped":
        return Phrase("The cap on spending was reached.")
    if note.outcome == "abandoned":  # its error could quote a draft that failed the checks
        return Phrase("No draft passed the checks.")
    return note.error.message if note.error else Phrase("The desk could not write it.")


def _first_problems(problems: list[str], language: str) -> list[str]:
    first = [one_line(problem, _LONGEST_PROBLEM) for problem in problems[:_MOST_PROBLEMS]]
    if others := len(problems) - len(first):
        more = Phrase.plural("And {count:,} more problem.", "And {count:,} more problems.", others)
        first.append(translate(more, language))
    return first
