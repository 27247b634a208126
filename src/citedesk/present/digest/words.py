"""This module words what a digest says as a whole: its title, its news, its period and its cost."""

from datetime import timedelta

from citedesk.i18n import Phrase
from citedesk.records.digest import Digest, DigestStock, KeptDigest
from citedesk.records.watchlists import ALL_WATCHLISTS
from citedesk.text.formatting import format_day, format_value, format_with_decimals, one_line
from citedesk.text.paths import without_folders

LONGEST_TICKER = 24
_LONGEST_TITLE, _TICKERS_IN_A_TITLE = 60, 4
_MOVE_THAT_IS_NEWS = 3.0
"""A stock that fell and came back within the period has no figure that tells its story, in percent."""
_WEEK, _CLOCK_CHANGE = timedelta(days=7), timedelta(hours=1)
_SUBJECTS = {"holdings": Phrase("Your holdings"), "universe": Phrase("All stocks")}


def signed_percent(value: float, language: str, decimals: int = 1) -> str:
    """Write a change with its sign, as in `+5.3%`. One that rounds to zero has none."""
    plus = "+" if round(value, decimals) > 0 else ""
    return plus + format_with_decimals(value, "%", decimals, language)


def watchlist_title(watchlist: str | None) -> str:
    """Return what to call a watchlist that is given by its name or its path, or an empty text for none."""
    if watchlist == ALL_WATCHLISTS:
        return Phrase("All watchlists")
    return one_line(without_folders(watchlist or ""), _LONGEST_TITLE)


def kept_title(kept: KeptDigest) -> str:
    """Return what a list says that a digest covers, or an empty text if the digest did not record it."""
    if name := watchlist_title(kept.watchlist):
        return name
    return _SUBJECTS.get(kept.subject, Phrase("Your stocks")) if kept.subject else ""


def title(digest: Digest) -> str:
    """Return the name of what the digest covers."""
    tickers = sorted(one_line(stock.ticker, LONGEST_TICKER) for stock in (*digest.stocks, *digest.quiet))
    if name := watchlist_title(digest.watchlist):
        return name
    if digest.subject in _SUBJECTS:
        return _SUBJECTS[digest.subject]
    if 0 < len(tickers) <= _TICKERS_IN_A_TITLE:
        return ", ".join(tickers)
    return Phrase("Your stocks")


def headline(digest: Digest, stale: int, language: str) -> Phrase:
    """Return the digest's news in a few words, as in "UNH −23%, and 2 more need attention".

    `stale` counts the stocks whose prices are out of date for a cause that they share.
    """
    if not digest.stocks and stale:
        return Phrase("The prices of {count:,} stocks are out of date", count=stale)
    if not digest.stocks and not digest.quiet:
        return Phrase("No stock could be covered")
    if not digest.stocks and digest.problems:
        return Phrase("Nothing stands out in what could be checked")
    if not digest.stocks:
        return Phrase("Nothing needs your attention")
    news = _news_of(digest.stocks[0], language)
    if others := len(digest.stocks) - 1:
        return Phrase.plural(
            "{news}, and {count:,} more needs attention",
            "{news}, and {count:,} more need attention",
            others,
            news=news,
        )
    if digest.quiet and not digest.problems and not stale:
        return Phrase("{news}; the rest are quiet", news=news)
    return news


def _news_of(stock: DigestStock, language: str) -> Phrase:
    ticker = one_line(stock.ticker, LONGEST_TICKER)
    codes = [reason.code for reason in stock.reasons]
    change = stock.period_return or 0.0
    if "large_move" in codes and codes[0] != "condition_met" and abs(change) >= _MOVE_THAT_IS_NEWS:
        return Phrase.joined(" ", [ticker, signed_percent(change, language, decimals=0)])
    if not codes:
        return Phrase.joined("", [ticker])
    if codes[0] == "results" and all(source.kind == "statement" for source in stock.reasons[0].sources):
        # A company can announce its results weeks before it files them.
        return Phrase("{ticker} has new financials", ticker=ticker)
    topics = {
        "condition_met": Phrase("{ticker} met a condition of its note", ticker=ticker),
        "large_move": Phrase("{ticker} moved sharply", ticker=ticker),
        "results": Phrase("{ticker} reported results", ticker=ticker),
        "guidance": Phrase("{ticker} has news on guidance", ticker=ticker),
        "filing": Phrase("{ticker} has a new filing", ticker=ticker),
        "risk_factor": Phrase("{ticker} changed its risk factors", ticker=ticker),
        "insider_cluster": Phrase("{ticker} insiders traded", ticker=ticker),
        "news_burst": Phrase("{ticker} is in the news", ticker=ticker),
        "desk_changed": Phrase("The desk changed its call on {ticker}", ticker=ticker),
        "rule_changed": Phrase("The rule changed its view of {ticker}", ticker=ticker),
        "saved_rule_changed": Phrase("The saved rule changed its view of {ticker}", ticker=ticker),
        "over_limit": Phrase("{ticker} is over its limit", ticker=ticker),
        "results_due": Phrase("{ticker} reports soon", ticker=ticker),
        "stale_data": Phrase("{ticker} has stale data", ticker=ticker),
    }
    return topics[codes[0]]


def period(digest: Digest, covered: int, language: str) -> Phrase:
    """Say how many of the stocks covered need attention, and what "new" is measured from."""
    since = format_day(digest.since.date(), language)
    if digest.previous_digest:
        span = Phrase("Changes are since the last digest, of {day}.", day=since)
    elif abs(digest.cutoff - digest.since - _WEEK) <= _CLOCK_CHANGE:
        span = Phrase("Changes are over the week since {day}.", day=since)
    else:
        span = Phrase("Changes are since {day}.", day=since)
    if not digest.stocks:
        return span
    tally = Phrase.plural(
        "{count:,} of {covered:,} needs attention.",
        "{count:,} of {covered:,} need attention.",
        len(digest.stocks),
        covered=covered,
    )
    return Phrase.joined(" ", [tally, span])


def cost_of_notes(digest: Digest, language: str) -> Phrase:
    """Say how many of the notes that were asked for are published, and what they all cost."""
    published = len([note for note in digest.notes if note.outcome == "published"])
    tally = Phrase(
        "Notes published: {published:,} of {asked:,}.", published=published, asked=len(digest.notes)
    )
    usage = digest.usage
    if not usage.calls:
        cost = Phrase("No model was called.")
    elif usage.cost_usd is None:
        cost = Phrase.plural(
            "The price of the {count:,} model call is unknown.",
            "The price of the {count:,} model calls is unknown.",
            usage.calls,
        )
    else:
        cost = Phrase.plural(
            "Cost: {cost}, in {count:,} model call.",
            "Cost: {cost}, in {count:,} model calls.",
            usage.calls,
            cost=format_value(usage.cost_usd, "USD", language),
        )
    return Phrase.joined(" ", [tally, cost])


def small_print(digest: Digest) -> Phrase:
    """Return the disclaimer, with who wrote the digest and what it could know."""
    sentences = [
        Phrase("This is research, not investment advice."),
        Phrase("Code found and worded the reasons."),
    ]
    if any(stock.market_return is not None for stock in digest.stocks):
        sentences.append(
            Phrase("“Market” is the median of the workspace's stocks on the same exchange, or an index.")
        )
    if digest.usage.calls:
        sentences.append(Phrase("The notes' headlines are model-written."))
    cutoff = f"{digest.cutoff:%Y-%m-%d %H:%M}"
    sentences.append(Phrase("Nothing known after {time} UTC was used.", time=cutoff))
    return Phrase.joined(" ", sentences)
