"""A prompt's table of peers has every peer, whichever other rows the exhibit has."""

import pytest

from citedesk.desk.table_lines import table_lines
from citedesk.evidence.audit.exhibit_facts import PEERS_MEDIAN
from citedesk.records.exhibits import Exhibit, ExhibitCell, ExhibitRow


def row(label, *ids):
    cells = [ExhibitCell(id=key, value=12.0, unit="x", origin=0) if key else None for key in ids]
    return ExhibitRow(label=label, cells=cells)


OWN = row("ACME", "pe_ratio_of_acme", None)
PEER = row("BOLT", "pe_ratio_of_bolt", "ps_ratio_of_bolt")
MEDIAN = row(PEERS_MEDIAN, "peer_median_pe_ratio", None)


@pytest.mark.parametrize("rows", [[OWN, PEER, MEDIAN], [PEER, MEDIAN], [OWN, PEER], [PEER]])
def test_a_peer_is_shown_whole_though_the_company_or_the_median_has_no_row(rows):
    exhibit = Exhibit(id="peers", title="Peers", columns=["P/E", "P/S"], rows=rows, origins=[])
    _, heading, *lines = table_lines(exhibit, "ACME", names=None)
    assert heading == "row | pe_ratio | ps_ratio"
    assert [line.split(" | ")[0] for line in lines] == ["bolt"]
