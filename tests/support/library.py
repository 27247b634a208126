"""Small made-up reports, as the text files that `import` takes."""

import tempfile
from pathlib import Path

BUSINESS = (
    "Acme Industries designs, manufactures and sells anvils and rocket skates in two segments. It is one of the "
    "largest suppliers of both to hunters throughout the deserts of North America."
)
SALES = (
    "Net sales increased 12% to $4.1 billion, due primarily to higher prices for anvils, partly offset by a weaker "
    "peso. Demand from hunters held up through the whole of the period."
)
LIQUIDITY = (
    "We had cash and cash equivalents of $730 million at the end of the period, and believe that our liquidity is "
    "sufficient to meet our needs and to repay our debt over the next twelve months."
)
LAWSUIT = (
    "A customer filed a complaint in the district court in Phoenix, alleging that our skates exploded. The plaintiff "
    "seeks damages of $90 million, and the court has set a trial for the autumn."
)
RISKS = [
    "We buy all of our iron from one foundry in Sonora, and a fire there would stop our production for months. "
    "In 2022 that foundry supplied 91% of our metal.",
    "Our rivals have larger budgets for advertising and may cut their prices below our costs to win dealers.",
    "Higher interest rates would raise the cost of our floating loans and reduce the earnings of our finance arm.",
    "We depend on a few skilled engineers, whose departure could delay the launch of important models.",
]
NEW_RISK = (
    "In March 2024 the transport regulator opened a review of rocket propulsion on public highways. A ban would "
    "remove $600 million of skate revenue and strand the assembly line in Tucson."
)


def annual_report(risks=RISKS, discussion=(SALES, LIQUIDITY)):
    return _report(
        "FORM 10-K",
        "ANNUAL REPORT PURSUANT TO SECTION 13 OR 15(d) OF THE SECURITIES EXCHANGE ACT OF 1934",
        "PART I",
        "Item 1. Business",
        BUSINESS,
        "Item 1A. Risk Factors",
        *risks,
        "Item 3. Legal Proceedings",
        LAWSUIT,
        "PART II",
        "Item 7. Management's Discussion and Analysis of Financial Condition and Results of Operations",
        *discussion,
    )


def quarterly_report(risks):
    return _report(
        "FORM 10-Q",
        "QUARTERLY REPORT PURSUANT TO SECTION 13 OR 15(d) OF THE SECURITIES EXCHANGE ACT OF 1934",
        "PART I - FINANCIAL INFORMATION",
        "Item 1. Financial Statements",
        "The statements for the quarter are unaudited, and hold every adjustment that management thinks is needed.",
        "Item 2. Management's Discussion and Analysis of Financial Condition and Results of Operations",
        "Revenue for the quarter fell 3% to $980 million, driven by a shortage of fuel for our skates, which kept "
        "many dealers from taking the deliveries that they had ordered.",
        "PART II - OTHER INFORMATION",
        "Item 1A. Risk Factors",
        *risks,
    )


def add(workspace, name, text, filed, ticker="ACME"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(text, encoding="utf-8")
        workspace.import_data(path, ticker=ticker, filed=filed)


def _report(*paragraphs):
    return "\n\n".join(
        ["UNITED STATES SECURITIES AND EXCHANGE COMMISSION", "Washington, D.C. 20549", *paragraphs]
    )
