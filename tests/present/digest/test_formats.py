"""A digest is one page in every format, and says what matters first."""

import re
from datetime import UTC, date, datetime
from typing import get_args

import pytest

from citedesk.cli.digest_page import show_digest
from citedesk.i18n import Phrase
from citedesk.present.digest import body, markdown, message, page
from citedesk.present.digest.sparkline import sparkline
from citedesk.records.digest import DigestNote, ReasonCode, ReasonSource
from citedesk.records.runs import Failure, Usage
from tests.support.digests import digest, reason, stock, story


@pytest.fixture(params=["markdown", "page", "text", "html", "terminal"])
def show(request, capsys):
    def shown(one, language="en"):
        if request.param == "terminal":
            show_digest(one, language)
            return " ".join(capsys.readouterr().out.split())
        if request.param in ("text", "html"):
            return getattr(message(one, language), request.param)
        return {"markdown": markdown, "page": page}[request.param](one, language)

    return shown


def test_problems_come_first_and_quiet_stocks_last(show):
    held = stock(weight=12.34, desk="sell", note_as_of=date(2025, 4, 17))
    problem = Failure(code="unknown_ticker", message="ZZZZ has no prices.")
    text = show(digest([held, stock("TSLA", name="Tesla")], problems=[problem], watchlist="core"))
    parts = [
        "week since 9 May 2025",
        "ZZZZ has no",
        "$291.91",
        "17 April 2025",
        "The Wire",
        "Tesla",
        "KO, PEP",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert all(part in text for part in ("−23.3%", "market +5.3%", "12.3%", "Hold", "Sell"))


def test_it_is_in_spanish_with_its_reasons(show):
    text = show(digest([stock(reasons=[reason(Phrase("No news this week."))])]), "es")
    assert all(part in text for part in ("16 de mayo de 2025", "291,91", "Mantener", "Sin novedades"))
    assert "No news" not in text


def test_a_week_with_nothing_says_so(show):
    assert "Nothing needs your attention" in show(digest())


def test_a_stock_with_no_prices_is_shown(show):
    empty = {"close": None, "period_return": None, "closes": [], "rule": None, "name": None}
    text = show(digest([stock("OLD", reasons=[reason("No close since March.", "stale_data")], **empty)]))
    assert "No close since March." in text
    assert "None" not in text


def test_thousands_of_stocks_stay_one_page(show):
    text = show(digest([stock(f"P{n}X") for n in range(1_000)], [f"Q{n}X" for n in range(2_000)]))
    assert len(set(re.findall(r"P\d+X", text))) == 60
    assert "940 more stocks need attention." in text
    assert "Q59X and 1,940 more" in text


def test_notes_are_shown_only_once_published(show):
    notes = [
        DigestNote(ticker="A", outcome="published", action="sell", headline="Sell: costs are rising"),
        DigestNote(ticker="B", outcome="awaiting_review", action="buy", headline="Not yet approved"),
        DigestNote(ticker="C", outcome="capped"),
        DigestNote(ticker="D", outcome="capped"),
    ]
    text = show(digest(map(stock, "ABCD"), notes=notes, usage=Usage(calls=9, cost_usd=0.42)))
    assert "New note: Sell" in text
    assert "Costs are rising" in text
    assert "awaits review" in text
    assert "yet approved" not in text
    assert "Buy" not in text
    assert "No note on C, D. The cap" in text
    assert "Notes published: 1 of 4. Cost: $0.42, in 9 model calls." in text


def test_the_period_names_what_it_is_compared_with():
    assert "since the last digest, of 9 May 2025" in markdown(digest(previous_digest="earlier"))
    assert "Changes are since 1 April 2025" in markdown(digest(since=datetime(2025, 4, 1, 20, tzinfo=UTC)))


def test_a_quoted_headline_is_not_repeated_as_its_source():
    quoting = reason("It fell: “Chief executive steps down”.", sources=[story()])
    text = markdown(digest([stock(reasons=[quoting])]))
    assert text.count("steps down") == 1
    assert "[The Wire](https://news.example/a)" in text


def test_a_note_is_linked_beside_the_page_or_in_the_app():
    note = DigestNote(
        ticker="UNH", outcome="published", run_id="r1", action="sell", report_path="/w/UNH-r1.md"
    )
    one = digest([stock()], notes=[note])
    assert 'href="UNH-r1.html"' in page(one)
    assert 'href="/runs/r1"' in body(one, run_link=lambda run: f"/runs/{run}")
    assert body(one).strip().startswith("<article")


def test_the_chart_picks_out_the_period_in_a_week_with_a_holiday():
    four_sessions = stock(closes=[90, 95, 80, 85, 100, 101, 99, 104, 110], period_return=10)
    drawn = sparkline(four_sessions, date(2025, 5, 23), date(2025, 5, 30))
    assert drawn.period.split() == drawn.whole.split()[-5:]
    assert sparkline(stock(closes=[5, 5]), date(2025, 5, 23), date(2025, 5, 30)).y == 20


STATEMENT = ReasonSource(kind="statement", title="fundamentals.csv")


def with_results(*sources):
    return digest([stock(reasons=[reason(code="results", sources=sources)])], quiet=[])


@pytest.mark.parametrize(
    ("one", "subject"),
    [
        (digest([stock(), stock("A"), stock("B")]), "UNH −23%, and 2 more need attention (16 May 2025)"),
        (digest([stock()], watchlist="core"), "UNH −23%; the rest are quiet (core, 16 May 2025)"),
        (digest([stock(period_return=-0.4)], quiet=[]), "UNH moved sharply (16 May 2025)"),
        (with_results(STATEMENT, story()), "UNH reported results (16 May 2025)"),
        (with_results(STATEMENT), "UNH has new financials (16 May 2025)"),
        (digest(), "Nothing needs your attention (16 May 2025)"),
        (digest(quiet=[]), "No stock could be covered (16 May 2025)"),
        (
            digest(problems=[Failure(code="fetch", message="The fetch failed.")]),
            "Nothing stands out in what could be checked; 1 problem (16 May 2025)",
        ),
    ],
)
def test_the_subject_says_the_news(one, subject):
    assert message(one).subject == subject


def test_every_kind_of_reason_has_its_own_subject():
    codes = get_args(ReasonCode)
    subjects = {message(digest([stock(reasons=[reason(code=code)])])).subject for code in codes}
    assert len(subjects) == len(codes)


def crowded():
    sources = [story("📈" * 100 + str(n), f"https://news.example/{n}{'x' * 900}") for n in range(3)]
    reasons = [reason("📉 " * 200, sources=sources)] * 8
    problems = [Failure(code="fetch", message=f"{n} " + "📉 " * 400) for n in range(50)]
    return digest([stock(f"P{n}X", reasons=reasons) for n in range(70)], problems=problems)


def test_an_email_of_long_texts_is_not_clipped_and_loads_nothing():
    html = message(crowded()).html
    assert len(html.encode()) * 4 / 3 < 102_000
    assert not re.search(r"<(svg|script|img|link)|url\(|var\(", html)
    shown = len(set(re.findall(r"P\d+X", html)))
    assert f"{70 - shown} more stocks need attention." in html


@pytest.mark.parametrize(
    "one", [crowded(), digest(stock(f"P{n}X", reasons=[reason()] * 3) for n in range(99))]
)
def test_a_chat_message_is_cut_between_stocks(one):
    sent = message(one)
    assert len(f"{sent.subject}\n{sent.short}".encode("utf-16-le")) / 2 <= 4_096
    stocks = [block for block in sent.short.split("\n\n") if re.match(r"P\d+X", block)]
    assert stocks
    assert all(block.count("•") == 3 for block in stocks)
    assert f"{len(one.stocks) - len(stocks)} more stocks need attention." in sent.short


def test_staleness_that_stocks_share_is_said_once(show):
    late = reason("Prices end on 23 April.", "stale_data")
    stale = [stock(f"S{n}X", name="Only stale", reasons=[late]) for n in range(9)]
    text = show(digest([stock(reasons=[reason(), late]), *stale]))
    assert text.count("Prices end on 23 April.") == 1
    assert "S6X and 2 more: Prices end" in text
    assert "1 of 12 needs attention." in text
    assert "Only stale" not in text
    assert "The prices of 9 stocks are out of date" in show(digest(stale))


def test_a_quiet_stock_keeps_a_word_for_a_slight_reason():
    slight = stock("ZTS", rule="sell", reasons=[reason(code="rule_changed")])
    one = digest()
    assert "ZTS (rule now says sell), KO, PEP" in markdown(
        one.model_copy(update={"quiet": [*one.quiet, slight]})
    )


def test_a_minus_is_typeset_except_in_a_headline():
    text = markdown(digest([stock(reasons=[reason("Its 10-K (market -0.6%, EPS -$2): “Down -5%”")])]))
    assert "Its 10-K (market −0.6%, EPS −$2): “Down -5%”" in text


def test_made_up_data_is_called_so(show):
    assert "The data is made up." in show(digest(made_up=True))
    assert "made up" not in show(digest())
