"""Small made-up filings, with items and inline XBRL."""

_CONTEXT = """<xbrli:context id="year"><xbrli:entity><xbrli:identifier scheme="http://www.sec.gov/CIK">{cik:010}
</xbrli:identifier></xbrli:entity><xbrli:period><xbrli:startDate>{year}-01-01</xbrli:startDate>
<xbrli:endDate>{year}-12-31</xbrli:endDate></xbrli:period></xbrli:context>
<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>"""
RISKS = (
    "We buy all of our steel from one mill, and could not replace it quickly if that mill stopped its deliveries.",
    "Our anvils are sold mostly to builders, whose orders fall sharply whenever interest rates go up for long.",
)


def annual_report(year=2023, revenue=4_200, *, ticker="ACME", cik=77, risks=RISKS):
    """Return a 10-K whose revenue is in millions."""

    def cover(name, value):
        return f'<p><ix:nonNumeric name="dei:{name}" contextRef="year">{value}</ix:nonNumeric></p>'

    def figure(tag, millions):
        attributes = 'contextRef="year" unitRef="usd" scale="6" decimals="-6" format="ixt:num-dot-decimal"'
        return f'$<ix:nonFraction name="us-gaap:{tag}" {attributes}>{millions:,}</ix:nonFraction> million'

    return f"""<html><body>
<div style="display:none"><ix:header><ix:resources>
{_CONTEXT.format(cik=cik, year=year)}</ix:resources></ix:header></div>
{cover("DocumentType", "10-K")}{cover("DocumentPeriodEndDate", f"{year}-12-31")}{cover("EntityCentralIndexKey", cik)}
{cover("EntityRegistrantName", f"{ticker.title()} Industries")}{cover("TradingSymbol", ticker)}
<p><b>Item 1. Business</b></p>
<p>The company designs and makes anvils, and sells them to builders through dealers in North America and Europe.</p>
<p><b>Item 1A. Risk Factors</b></p>
{"".join(f"<p>{risk}</p>" for risk in risks)}
<p><b>Item 7. Management's Discussion and Analysis of Financial Condition and Results of Operations</b></p>
<p>Revenue increased to {figure("Revenues", revenue)} in {year}, primarily due to higher sales of anvils in Europe.
Net income was {figure("NetIncomeLoss", revenue // 10)}.</p>
</body></html>"""


def submission(*documents):
    """Return EDGAR's wrapper around pairs of a form and its HTML."""
    parts = (f"<DOCUMENT>\n<TYPE>{form}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n" for form, text in documents)
    return "<SEC-DOCUMENT>\n" + "".join(parts)


def submissions(entries, *, ticker="ACME", cik=77):
    """Return EDGAR's index of a company. An entry is a form, the day that it was filed, and its period's end."""
    recent = {
        "accessionNumber": [
            f"{cik:010}-{day[2:4]}-{number:06}" for number, (_, day, _) in enumerate(entries)
        ],
        "form": [form for form, _, _ in entries],
        "filingDate": [day for _, day, _ in entries],
        "acceptanceDateTime": [f"{day}T16:30:00.000Z" for _, day, _ in entries],
        "reportDate": [end for _, _, end in entries],
        "items": ["2.02,9.01" if form == "8-K" else "" for form, _, _ in entries],
        "primaryDocument": [f"{ticker.lower()}-{end.replace('-', '')}.htm" for _, _, end in entries],
    }
    return {
        "cik": str(cik),
        "name": f"{ticker.title()} Industries",
        "tickers": [ticker],
        "filings": {"recent": recent},
    }


def load_document(workspace, name, text, filed, ticker="ACME"):
    """Import a text by way of a file."""
    path = workspace.home / "incoming" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return workspace.import_data(path, ticker=ticker, filed=filed)
