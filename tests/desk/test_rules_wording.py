"""The templates say what the technical score is, so that it cannot pass for a reading of the trend."""

import pytest

from citedesk.desk.assignment import Assignment
from citedesk.desk.observations import observe
from citedesk.desk.roles import ROLES
from tests.support.markets import DAY


@pytest.mark.parametrize(
    ("score", "month", "words", "lean"),
    [
        (2.5, -36, "despite the recent fall", 1),
        (-2.5, 36, "despite the recent rise", -1),
        (2.5, 10, "in its favour", 1),
        (0.1, -36, "near neutral", 0),
    ],
)
def test_the_technical_score_is_named_as_a_bet_on_reversal(workspace, score, month, words, lean):
    evidence = workspace.evidence("ACME", DAY)
    values = {"score_technical": score, "return_20d": month}
    changed = {key: evidence.facts[key].model_copy(update={"value": value}) for key, value in values.items()}
    evidence = evidence.model_copy(update={"facts": evidence.facts | changed})
    assignment = Assignment.of(ROLES["technical"], evidence, [], "en")
    (said,) = [item for item in observe(assignment) if item.is_score]
    assert words in said.text
    assert "short-term reversal" in said.text
    assert said.lean == lean
