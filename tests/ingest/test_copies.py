"""A story that repeats another is marked, and no other is."""

from citedesk.market.schema import NEWS
from tests.ingest.helpers import stored
from tests.support.markets import load


def test_rewordings_are_copies_and_other_stories_are_not(empty):
    headlines = {
        "Acme names new chairman of investment banking": False,
        "Acme names new chairman of investment banking, memo shows": True,
        "Acme price target raised at Citi on cloud demand": False,
        "Acme price target raised at Barclays on cloud demand": False,
        "Acme price target cut at Citi on cloud demand": False,
        "Acme sues Bolt over battery patents": False,
        "Bolt sues Acme over battery patents": False,
    }
    lines = "".join(f'ACME,2024-06-14T1{n}:00Z,"{headline}"\n' for n, headline in enumerate(headlines))
    load(empty, {"news": f"ticker,published_at,headline\n{lines}"})
    assert [bool(copy_of) for (copy_of,) in stored(empty, NEWS, "copy_of")] == list(headlines.values())


def test_copies_are_marked_and_kept(empty):
    stories = [
        ("a", "10T10:00", "Acme wins $2.87 billion contract"),
        ("b", "10T11:00", "UPDATE 1-ACME WINS $2.87 BILLION CONTRACT"),
        ("c", "10T12:00", "Acme gana un contrato de 2.870 millones de dólares"),
        ("d", "10T13:00", "Acme wins $3.11 billion contract"),
        ("e", "10T14:00", "Acme rises 5%"),
        ("f", "10T15:00", "Acme cuts 5% of staff"),
        ("g", "13T14:00", "Última hora: Acme rises 5%"),
        ("h", "13T15:01", "Acme cuts 5% of staff"),
    ]
    load(
        empty,
        {
            "news": "id,ticker,published_at,headline\n"
            + "".join(f"{i},ACME,2024-06-{t}Z,{h}\n" for i, t, h in stories)
        },
    )
    rows = stored(empty, NEWS, "id", "copy_of")
    assert len(rows) == 8
    assert [story for story, copy_of in rows if copy_of] == ["b", "c", "g"]


def test_the_same_digits_are_not_the_same_figure(empty):
    headlines = [
        "shares rise 12.5%",
        "cuts 12.5% of staff",
        "wins $125 million contract",
        "fined $1.25 billion",
    ]
    load(
        empty,
        {
            "news": "ticker,published_at,headline\n"
            + "".join(f"ACME,2024-06-14T1{n}:00Z,{h}\n" for n, h in enumerate(headlines))
        },
    )
    assert stored(empty, NEWS, "copy_of") == [(None,)] * 4
