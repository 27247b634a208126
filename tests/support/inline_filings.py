"""These helpers write small filings with inline XBRL."""

YEAR, LAST_YEAR = ("2024-01-01", "2024-12-31"), ("2023-01-01", "2023-12-31")
YEAR_END = ("2024-12-31", "2024-12-31")
SEGMENT, PRODUCT = "us-gaap:StatementBusinessSegmentsAxis", "srt:ProductOrServiceAxis"
REGION, CONSOLIDATION = "srt:StatementGeographicalAxis", "srt:ConsolidationItemsAxis"
SHARE_CLASS = "us-gaap:StatementClassOfStockAxis"


class Filing:
    """This collects tagged figures, each on its own row of one table."""

    def __init__(self, form="10-K", period=YEAR, currency="USD"):
        self._period, self._currency, self._contexts, self._rows = period, currency, {}, []
        self.cover("DocumentType", form).cover("EntityRegistrantName", "Acme Inc.")
        self.cover("EntityCentralIndexKey", "0000000001")

    def cover(self, tag, text, on=None):
        context = self._context(self._period, on)
        self._rows.append(
            f'<td><ix:nonNumeric name="dei:{tag}" contextRef="{context}">{text}</ix:nonNumeric></td>'
        )
        return self

    def tagged(self, tag, text, period=None, on=None, unit="money", **attributes):
        name = tag if ":" in tag else f"us-gaap:{tag}"
        written = "".join(f' {key}="{value}"' for key, value in attributes.items())
        context = self._context(period or self._period, on)
        return f'<ix:nonFraction name="{name}" contextRef="{context}" unitRef="{unit}"{written}>{text}</ix:nonFraction>'

    def add(self, tag, text, period=None, on=None, caption="", **attributes):
        self._rows.append(f"<td>{caption}</td><td>{self.tagged(tag, text, period, on, **attributes)}</td>")
        return self

    def html(self):
        money = f"<xbrli:measure>iso4217:{self._currency}</xbrli:measure>"
        shares = "<xbrli:measure>xbrli:shares</xbrli:measure>"
        each = f"<xbrli:unitNumerator>{money}</xbrli:unitNumerator>"
        each += f"<xbrli:unitDenominator>{shares}</xbrli:unitDenominator>"
        units = {"money": money, "shares": shares, "each": f"<xbrli:divide>{each}</xbrli:divide>"}
        units["dollars"] = "<xbrli:measure>iso4217:USD</xbrli:measure>"
        resources = [f'<xbrli:unit id="{name}">{measure}</xbrli:unit>' for name, measure in units.items()]
        for ((start, end), members), name in self._contexts.items():
            days = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{end}</xbrli:endDate>"
            if start == end:
                days = f"<xbrli:instant>{end}</xbrli:instant>"
            segment = "".join(
                f'<xbrldi:explicitMember dimension="{axis}">{member}</xbrldi:explicitMember>'
                for axis, member in members
            )
            resources.append(
                f'<xbrli:context id="{name}"><xbrli:entity><xbrli:segment>{segment}</xbrli:segment></xbrli:entity>'
                f"<xbrli:period>{days}</xbrli:period></xbrli:context>"
            )
        header = f"<ix:header><ix:resources>{''.join(resources)}</ix:resources></ix:header>"
        rows = "".join(f"<tr>{row}</tr>" for row in self._rows)
        return f"<html><body>{header}<p>Acme makes anvils for export.</p><table>{rows}</table></body></html>"

    def import_into(self, workspace, filed="2025-02-10", name="acme.html", ticker="ACME"):
        workspace.home.mkdir(exist_ok=True)
        (workspace.home / name).write_text(self.html(), encoding="utf-8")
        return workspace.import_data(workspace.home / name, ticker=ticker, filed=filed)

    def _context(self, period, on):
        return self._contexts.setdefault((period, tuple((on or {}).items())), f"c{len(self._contexts)}")
