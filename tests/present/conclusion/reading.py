"""Read parts of a note as plain words, and change the analysis that it is made from."""

from citedesk.present.note.compose import compose
from citedesk.records.note import plain


def section(note, key):
    return next((one for one in note.sections if one.id == key), None)


def gaps_of(note):
    return [block for block in note.blocks() if block.type == "gap"]


def words(note, *keys):
    """Return all that these sections say, or page one if none is named."""
    chosen = [one for one in note.sections if (one.id in keys if keys else one.place == "page_one")]
    part = note.model_copy(update={"sections": chosen, "headline": [] if keys else note.headline})
    titles = [block.text for block in part.blocks() if block.type in ("gap", "heading")]
    columns = [column for block in part.blocks() if block.type == "table" for column in block.columns]
    return "\n".join([*(one.title for one in chosen), *columns, *map(plain, part.texts()), *titles])


def with_evidence(analysis, **changes):
    return analysis.model_copy(update={"evidence": analysis.evidence.model_copy(update=changes)})


def with_facts(analysis, **values):
    """Set facts, in the exhibits too, or remove those that are None."""
    facts = dict(analysis.evidence.facts)
    for key, value in values.items():
        if value is None:
            facts.pop(key, None)
        else:
            facts[key] = facts.get(key, facts["return_20d"]).model_copy(update={"id": key, "value": value})
    exhibits = [exhibit.model_copy(deep=True) for exhibit in analysis.evidence.exhibits]
    for cells in (cells for one in exhibits for cells in (one.operands, *(row.cells for row in one.rows))):
        for place, cell in enumerate(cells):
            if cell and values.get(cell.id) is not None:
                cells[place] = cell.model_copy(update={"value": values[cell.id]})
    return with_evidence(analysis, facts=facts, exhibits=exhibits)


def with_manager(analysis, **changes):
    *others, manager = analysis.notes
    return analysis.model_copy(update={"notes": [*others, manager.model_copy(update=changes)]})


def note_calling(analysis, action):
    decision = analysis.decision.model_copy(update={"action": action})
    rule = analysis.rule.model_copy(update={"action": action})
    return compose(analysis.model_copy(update={"decision": decision, "rule": rule}))
