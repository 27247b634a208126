import pytest

from citedesk.text.leads import lead_of

NEWS = "Acme Inc. (NYSE: ACME) said today that its sales rose in the quarter."


@pytest.mark.parametrize(
    "opening",
    [
        "",
        "(Reuters) -",
        "WASHINGTON — ",
        "MADRID, 3 may (EFE).- ",
        "DAYTON, Ohio, May 2, 2024--",
        "DAYTON, Ohio, May 2, 2024 /PRNewswire/ -- ",
        "DAYTON, Ohio--(BUSINESS WIRE)--",
        "Exhibit 99.1 ",
        "Exhibit 99.1\nAcme Inc.\n12 Mill Road, Dayton, OH 45402\nContact: Jo Park\n(937) 555-0100\n",
        "Exhibit 99.1 Acme Inc. 12 Mill Road Dayton, OH 45402 phone: 937-555-0100 For Immediate Release: "
        "May 2, 2024 ACME REPORTS SALES DAYTON, OH -- (BUSINESS WIRE) -- ",
    ],
)
def test_a_lead_starts_at_the_substance(opening):
    assert lead_of(opening + NEWS, 240) == NEWS


@pytest.mark.parametrize(
    "body",
    [
        "ACME - the maker of anvils - said that it would close a plant.",
        "On May 2, 2024 the board met and chose a new chair. Contact: Jo Park, 937-555-0100.",
        "Sales rose by a tenth in the quarter, the firm said (Reuters) - and more is to come.",
        "Acme Names Head Of Investor Relations",
    ],
)
def test_an_ordinary_body_is_left_whole(body):
    assert lead_of(body, 240) == body
