"""This module says who wrote a report, what was checked, and what it could know."""

from citedesk.i18n import Phrase, translate
from citedesk.records.evidence import MADE_UP
from citedesk.records.runs import Analysis, Brief, Research


def small_print(result: Research) -> str:
    """Return the disclaimer, with who wrote the report and what it could know."""
    evidence = result.evidence
    cutoff = f"{evidence.cutoff:%Y-%m-%d %H:%M}"
    sentences = []
    if evidence.facts["close"].source.startswith(MADE_UP):
        sentences.append(Phrase("The data is made up."))
    sentences += [
        Phrase("This is research, not investment advice."),
        _authorship(result),
        *_limits_of_checking(result),
        Phrase("Nothing known after {time} UTC was used.", time=cutoff),
    ]
    return translate(Phrase.joined(" ", sentences), result.lang)


def _limits_of_checking(result: Research) -> list[Phrase]:
    """Say whether a verifier ran, and whether anything is unchecked. A report of release 0.1.0 says neither."""
    if result.desk_version is None:
        return []
    is_note = isinstance(result, Analysis) and result.depth == "full"
    if isinstance(result, Analysis) and is_note and not result.by_model:
        return []  # a research note shows none of the templates' points, which are what the checks read
    if is_note and not result.verifier:
        return []  # the sentence on its author says what was not checked
    sentences = [Phrase("No verifier gave a second opinion.")]
    if result.verifier:
        sentences = [
            Phrase("The verifier {name} gave a second opinion, which can be wrong.", name=result.verifier)
        ]
    points = [point for note in result.notes for point in note.every_point()]
    if not is_note and any(point.unchecked for point in points):
        sentences.append(
            Phrase("Some sentences assert things that nothing checked, such as causes and opinions.")
        )
    return sentences


def _authorship(result: Research) -> Phrase:
    models = " + ".join(dict.fromkeys(filter(None, [result.model, getattr(result, "quick_model", None)])))
    if models == "rules" and isinstance(result, Analysis) and result.depth == "full":
        return Phrase(
            "No AI model wrote this: the call is the rule's, and code wrote the prose and the scenarios."
        )
    if models == "rules" and result.verifier:
        return Phrase("No model wrote this: it comes from the rule and from templates.")
    if isinstance(result, Brief) and (result.no_news or models == "rules"):
        return Phrase("No model was used: the prose comes from templates.")
    if models == "rules":
        return Phrase("No model was used: the decision is the rule's, and the prose comes from templates.")
    if isinstance(result, Analysis) and result.depth == "full":
        return Phrase(
            "Written by {model}. Code checked every figure, but not the reasoning, causes or opinions.",
            model=models,
        )
    return Phrase(
        "Written by {model}. Code checked every figure against its source, but not the reasoning.",
        model=models,
    )
