"""This module builds a small research note by hand, with every kind of block in it."""

from datetime import UTC, date, datetime, timedelta

from citedesk.records.note import (
    BarChart,
    Bars,
    Bullets,
    Figure,
    Heading,
    Level,
    LineChart,
    Mark,
    NamedGap,
    NoteSource,
    Paragraph,
    Quotation,
    ResearchNote,
    Row,
    Section,
    Series,
    Table,
    TextSpan,
)

HOSTILE = "<script>alert(1)</script> <img src=x onerror=alert(1)> [x](https://evil.test) | *b* `c` https://evil.test"
KNOWN = datetime(2025, 5, 1, 20, 30, tzinfo=UTC)
FIRST_DAY = date(2025, 1, 1)


def fact(key, label, value, unit="USD"):
    return Figure(
        id=key,
        kind="fact",
        label=label,
        value=value,
        unit=unit,
        period="2025-01-01/2025-03-31",
        source="statements.csv",
        known_at=KNOWN,
    )


def calculation(key, label, value, unit, formula, *operands, **more):
    return Figure(
        id=key,
        kind="calculation",
        label=label,
        value=value,
        unit=unit,
        formula=formula,
        operands=operands,
        **more,
    )


FIGURES = [
    fact("revenue", "Revenue", 110e9),
    fact("before", "Revenue a year before", 100e9),
    fact("loss", "Net income", -12e9),
    fact("close", "Close", 150),
    Figure(id="assumed", kind="assumption", label="Assumed growth", value=5, unit="%", source="the manager"),
    calculation("growth", "Revenue growth", 10, "%", "100 * (revenue / before - 1)", "revenue", "before"),
    calculation(
        "next", "Next revenue", 115.5e9, "USD", "revenue * (1 + assumed / 100)", "revenue", "assumed"
    ),
    calculation("high", "Highest close", 151, "USD", "max(closes)", "closes"),
    calculation("slowing", "Slowing", -5, "pp", "assumed - growth", "assumed", "growth", by_model=True),
]


def sample_note(others_words="Acme", lang="en"):
    """Return the note, with these words wherever other people's can stand."""
    words, cite = TextSpan(text=others_words, verbatim=True), TextSpan(text="[1]", source="n1")
    growth = TextSpan(text="10.0%", figure="growth")
    table = Table(
        id="results",
        title="Results",
        columns=["USD billion", others_words, *(f"Q{number} FY2024" for number in range(1, 9))],
        rows=[
            Row(
                cells=[[TextSpan(text="Revenue")], *[[TextSpan(text="110.0", figure="revenue")]] * 9],
                strong=True,
            ),
            Row(cells=[[words], [], *[[growth]] * 8]),
        ],
        notes=[others_words],
    )
    price = LineChart(
        id="price",
        title=others_words,
        series=["closes"],
        marks=[Mark(day=date(2025, 2, 3), title=others_words, source="n1")],
        levels=[Level(label=others_words, figure="close"), Level(label="High", figure="high")],
    )
    bars = BarChart(
        id="revenue",
        title="Revenue and profit",
        categories=["2024", "2025"],
        bars=[
            Bars(label="Revenue", figures=["before", "revenue"]),
            Bars(label=others_words, figures=[None, "loss"]),
        ],
    )
    thesis = [
        TextSpan(text="Revenue grew "),
        growth,
        TextSpan(text=" to "),
        TextSpan(text="$110 billion", figure="revenue"),
        TextSpan(text=". "),
        words,
        TextSpan(text=" "),
        cite,
        TextSpan(text=". At "),
        TextSpan(text="5.0%", figure="assumed"),
        TextSpan(text=" it reaches "),
        TextSpan(text="$116 billion", figure="next"),
        TextSpan(text=", a change of "),
        TextSpan(text="−5.0 percentage points", figure="slowing"),
        TextSpan(text=" "),
        TextSpan(text="[2]", source="d1"),
        TextSpan(text="."),
    ]
    body = [
        Heading(text=others_words),
        table,
        bars,
        Bullets(items=[[TextSpan(text="Tariffs: ", strong=True), words]]),
        Quotation(text=others_words, source="d1"),
        Paragraph(text=[words], style="warning"),
        Paragraph(text=[TextSpan(text="Dividends are not counted.")], style="small"),
        NamedGap(text="No peers are known.", command="citedesk import peers.csv"),
    ]
    closes = {FIRST_DAY + timedelta(days): 151.0 - abs(60 - days) / 2 for days in range(120)}
    story = NoteSource(
        id="n1",
        number=1,
        kind="story",
        title=others_words,
        text=others_words,
        origin=others_words,
        url="https://news.test/a",
        known_at=KNOWN,
    )
    passage = NoteSource(
        id="d1",
        number=2,
        kind="passage",
        title="10-Q · Item 2",
        origin="acme-10q.htm",
        known_at=KNOWN,
        text=f"{others_words} sells anvils.\n\n| Segment | 2025 |\n|---|---|\n| Anvils | 70 |",
        before="What comes before.",
        after="What comes after.",
        url="javascript:alert(1)",
    )
    return ResearchNote(
        ticker="ACME",
        name=others_words,
        as_of=date(2025, 5, 9),
        lang=lang,
        action="buy",
        headline=[words, TextSpan(text=" grows "), growth],
        sections=[
            Section(id="thesis", title="Thesis", blocks=[Paragraph(text=thesis), price], place="page_one"),
            Section(id="financials", title="Financials", blocks=body),
            Section(id="debate", title="The debate", blocks=[Paragraph(text=[words])], place="appendix"),
        ],
        small_print="This is research, not investment advice.",
        figures={figure.id: figure for figure in FIGURES},
        series={"closes": Series(label="Close", unit="USD", source="prices.csv", values=closes)},
        sources={"n1": story, "d1": passage},
    )
