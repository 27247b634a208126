"""An invented company's annual report in each format, and ways to damage a document."""

import random

from tests.support.pdfs import page_of, pdf_of, words

FOOTER = "<div>Acme Corp | 2024 Form 10-K | {}</div><hr style='page-break-after:always'>"
BOLD = "<div><span style='font-weight:700'>{}</span></div>"
CAPTION = "We depend on one supplier of steel, and losing it would stop our plants."
STATEMENT = """<table>
<tr><td></td><td colspan="6">Year ended December 31,</td></tr>
<tr><td></td><td colspan="3">2024</td><td colspan="3">2023</td></tr>
<tr><td>Net sales</td><td>$</td><td>2,870</td><td></td><td>$</td><td>2,410</td><td></td></tr>
<tr><td>Other expense<sup>1</sup></td><td></td><td>(12</td><td>)</td><td colspan="2">&#8212;</td><td></td></tr>
<tr><td>Gross margin</td><td colspan="2">41.5</td><td>%</td><td colspan="2">39.0</td><td>%</td></tr>
</table>"""
HTML_PAGES = [
    """<div style="display:none"><ix:header><ix:hidden>
    <ix:nonNumeric name="dei:DocumentType">10-K</ix:nonNumeric>Unseen context</ix:hidden></ix:header></div>
    <div>Annual report of Acme Corp</div>
    <table><tr><td>Item 1.</td><td>Business</td><td>2</td></tr><tr><td>Item 1A.</td><td>Risk Factors</td><td>3</td></tr>
    <tr><td>Item 8.</td><td>Financial Statements</td><td>5</td></tr></table>""",
    BOLD.format("PART I")
    + "<table><tr><td><b>Item&nbsp;1.</b></td><td><div><b>Business</b></div></td></tr></table>"
    + "<div>Acme makes anvils.</div><div>Item 1A of this report describes what could go wrong.</div>",
    BOLD.format("Item 1A. Risk Factors")
    + BOLD.format("Risks of operating")
    + f"<div><i>{CAPTION}</i></div><div>Our supplier has a single mill, which</div>",
    "<div>stands on a flood plain.</div>"
    "<div><b>Tariffs could raise our costs faster than we can raise our prices.</b> "
    "Half of our steel is imported.</div>"
    "<table><tr><td>&#8226;</td><td><div>Duties doubled in March.</div></td></tr></table>",
    BOLD.format("Item 8. Financial Statements and Supplementary Data")
    + BOLD.format("CONSOLIDATED STATEMENTS OF INCOME")
    + BOLD.format("(In millions, except per share amounts)")
    + STATEMENT,
    BOLD.format("SIGNATURES") + "<div>The registrant has caused this report to be signed.</div>",
]
HTML_REPORT = (
    "<?xml version='1.0' encoding='ASCII'?>\n<html><head><title>acme-2024</title></head><body>"
    + "".join(page + FOOTER.format(number) for number, page in enumerate(HTML_PAGES, 1))
    + "</body></html>"
).encode()

TEXT_REPORT = b"""<SEC-DOCUMENT>0000000000-97-000001.txt : 19970301
<DOCUMENT>
<TYPE>10-K405
<SEQUENCE>1
<TEXT>
                       SECURITIES AND EXCHANGE COMMISSION

Item 1.   Business ....................................................   2
Item 7.   Management's Discussion and Analysis ........................   3
<PAGE>   2
ITEM 1.  BUSINESS

     Acme  makes  anvils  in  two  plants,  and  sold  more  of them in  1996
than in any year before. Its results are discussed under the caption
Item 7 below.

                                       2
<PAGE>   3
ITEM 7.  MANAGEMENT'S DISCUSSION AND ANALYSIS

     Sales rose on demand from the desert states.

                        CONSOLIDATED STATEMENTS OF INCOME
                                 (In thousands)
<TABLE>
<CAPTION>
                                                  Year ended December 31,
                                               ----------------------------
                                                 1996       1995      1994
                                               --------   -------   -------
<S>                                            <C>        <C>       <C>
Net sales ..................................   $ 28,700   $24,100   $20,050
Income before taxes and the effect of
  a change in accounting ...................      3,100      (450)       --
                                               ========   =======   =======
</TABLE>

                                       3
</TEXT>
</DOCUMENT>
<DOCUMENT>
<TYPE>EX-13
<TEXT>
To our shareholders: it was a good year for anvils.
</TEXT>
</DOCUMENT>
<DOCUMENT>
<TYPE>EX-27
<TEXT>
A schedule of financial data.
</TEXT>
</DOCUMENT>
"""

PDF_PAGES = [
    page_of(
        ("SECURITIES AND EXCHANGE COMMISSION", "bold"),
        ("FORM 10-K", "bold"),
        None,
        {72: "Item 1A.", 130: "Risk Factors", 500: "2"},
        {72: "Item 8.", 130: "Financial Statements", 500: "4"},
    ),
    page_of(
        ("Item 1A. Risk Factors", "bold"),
        None,
        ("We depend on one supplier of steel, and losing it would stop our", "italic"),
        ("plants.", "italic"),
        None,
        "Our supplier has a single mill, which stands on a flood plain and is not",
        "insured. We keep six weeks of steel in stock, for the reasons given in",
        "Item 8. Financial Statements, and have no second source of it.",
    ),
    page_of("A flood would also close the only road to the mill."),
    page_of(
        ("Item 8. Financial Statements", "bold"),
        None,
        ("Consolidated Statements of Income", "bold"),
        "(In millions)",
        {380: "Year ended December 31,"},
        {360: "2024", 425: "2023", 490: "2022"},
        {72: "Net sales", 340: "$", 358: "2,870", 405: "$", 423: "2,410", 470: "$", 488: "2,005"},
        {72: "Restructuring", 430: "(35)"},
        {72: "Net income", 366: "310", 431: "240", 496: "190"},
    ),
]
PDF_REPORT = pdf_of(
    *(
        page + words(f"Acme Corp 2024 Form 10-K {number}", 250, 760)
        for number, page in enumerate(PDF_PAGES, 1)
    )
)

MARKDOWN_NOTE = b"""# Acme after the plant visit

The second line runs at half speed.

## Margins

In millions of dollars:

| Segment | 2024 | 2023 |
|---|--:|--:|
| Anvils | 2,100 | 1,900 |
| Rockets | 770 | 510 |

- Prices held.
- Freight fell.
"""

SAMPLES = {
    "report.htm": HTML_REPORT,
    "report.txt": TEXT_REPORT,
    "report.pdf": PDF_REPORT,
    "note.md": MARKDOWN_NOTE,
}
_SPLINTERS = [
    *b"<table> </table> <tr> <td> </td> <pre> </pre> <b> <sup> <br> <hr>".split(),
    *b"<h2> <li> <!-- <script> <PAGE> </html>".split(),
    *b"&#0; &#11; &#xD800; &#xFFFE; &#x202E; &amp; \xff \xe2\x80\xae".split(),
    *b"$ ( ) % | - . : 0 2024 99999999999 1e308 [ ] << >>".split(),
    *(
        b"\x00",
        b"\x1b[2J",
        b"\n",
        b"\n\n",
        b"\t",
        b"\f",
        b"    ",
        b"Item 1A. ",
        b"Operator: ",
        b" 0 R ",
        b" Tj ",
        b"-1 ",
    ),
    b"<td colspan=999999999 rowspan=999999999>",
    b"<style>.a{display:none}</style><p class=a>",
    b"<DOCUMENT>\n<TYPE>EX-99\n",
]


def damaged(content, seed):
    """The content with a few pieces cut, repeated, moved, changed or put in."""
    chance = random.Random(seed)
    data = bytearray(content)
    for _ in range(chance.randint(1, 12)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice((1, 3, 20, 200))
        match chance.randrange(6):
            case 0:
                del data[start:end]
            case 1:
                data[start:start] = data[start:end] * chance.choice((1, 5, 100))
            case 2:
                place = chance.randrange(len(data) + 1)
                data[place:place] = data[start:end]
            case 3:
                data[start : start + 1] = bytes([chance.randrange(128)])
            case _:
                data[start:start] = chance.choice(_SPLINTERS) * chance.choice((1, 1, 1, 2, 300))
    return bytes(data)
