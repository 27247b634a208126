"""This module recognises a fund that no companies table gives a type."""

import re
from collections.abc import Iterable

_SYMBOLS = frozenset(
    """
    SPY IVV VOO SPLG RSP VTI ITOT SCHB SCHX SCHD SCHG QQQ QQQM DIA IWM IWB IWD IWF IWR IJH IJR MDY
    VUG VTV VIG VYM VB VO VGT VNQ IVW IVE DVY MTUM QUAL USMV JEPI JEPQ ARKK
    VT ACWI EFA EEM VEA VWO VXUS IEFA IEMG VGK EWJ EWZ EWG EWU FXI MCHI KWEB INDA
    XLB XLC XLE XLF XLI XLK XLP XLRE XLU XLV XLY XBI XOP XRT XHB XME IBB IYR KRE SMH SOXX GDX GDXJ
    AGG BND BNDX BSV TLT IEF SHY TIP LQD HYG JNK EMB MUB BIL SGOV VCIT VCSH
    GLD GLDM IAU SLV USO UNG DBC UUP IBIT FBTC GBTC BITO
    TQQQ SQQQ UPRO SPXL SPXS SPXU SSO QLD SOXL SOXS TNA TZA VXX UVXY SVXY
    CSPX.L VUSA.L VUAG.L VWRL.L VWRP.L ISF.L SWDA.L IWDA.L IWDA.AS VWRL.AS VWCE.DE EUNL.DE SXR8.DE EXS1.DE
    XIU.TO XIC.TO VFV.TO STW.AX VAS.AX 2800.HK 1306.T 1321.T 510050.SS 510300.SS 0050.TW NIFTYBEES.NS BOVA11.SA
    """.split()
)
"""These are the best-known exchange-traded funds and notes."""
_NAME = re.compile(
    r"(?<![A-Z])(?:ETFs?|ETN|ETP|UCITS|SICAV|SPDR)(?![A-Za-z])"
    r"|(?i:\b(?:etf|iShares|ProShares|Direxion|Xtrackers|CurrencyShares)\b"
    r"|\sFund\b(?!\s+(?:Manage|Servic|Admin))"
    r"|\b(?:Index|QQQ|Gold|Silver|Platinum|Palladium|Bitcoin|Ethereum)(?: Mini(?:Shares)?)? Trust\b"
    r"|\bTrust,? Series\b)"
)
"""The word "Trust" alone says nothing, since banks and property companies have it too."""


def looks_like_fund(symbols: Iterable[str], name: str | None) -> bool:
    """Return whether one of the symbols is a well-known fund's, or the name is worded as a fund's."""
    return not _SYMBOLS.isdisjoint(symbols) or bool(_NAME.search(name or ""))
