"""This module writes the warnings of one-offs, of profit without cash and of dilution, with figures from the ledger."""

from datetime import date

from citedesk.i18n import Phrase
from citedesk.present.note.exhibit_figures import period_in_words
from citedesk.present.note.history import days_of
from citedesk.present.note.sections.filed_one_offs import filed_sentence
from citedesk.present.note.writing import NoteWriter
from citedesk.records.exhibits import Flag, FlagCode
from citedesk.records.note import Block, Paragraph
from citedesk.signals.periods import YEAR_DAYS, same_day


def flag_warnings(note: NoteWriter, *codes: FlagCode) -> list[Block]:
    """Return a warning for each of these kinds of flag that the company has. One-offs share one."""
    warnings: list[Block] = []
    for code in codes:
        flags = [flag for flag in note.evidence.flags if flag.code == code]
        if not flags:
            continue
        if code == "one_off":
            sentences = _one_offs(note, flags)
        elif code == "profit_without_cash":
            sentences = _profit_without_cash(note)
        else:
            sentences = _dilution(note, flags[0])
        warnings.append(Paragraph(text=note.text(*sentences), style="warning"))
    return warnings


def unadjusted_one_offs(note: NoteWriter) -> list[Flag]:
    """Return the one-offs that are inside the twelve months' earnings, and whose effect on them is not known."""
    inside = [
        flag for flag in note.evidence.flags if flag.code == "one_off" and _is_inside_the_year(note, flag)
    ]
    return [flag for flag in inside if _fact_of(flag, "_effect") is None]


def _one_offs(note: NoteWriter, flags: list[Flag]) -> list[str]:
    sentences = [note.strong(_title(note, flags))]
    year = note.ledger.figures.get("net_income_ttm") or note.ledger.figures.get("net_income")
    newest = _end_of(year.period) if year else date.max
    for flag in flags:
        sentences += [_what_stood_out(note, flag), _effect(note, flag)]
        if flag.cause == "margin" and same_day(_end_of(flag.period), newest):
            sentences.append(Phrase("It is the newest period, so it may be the start of a lasting change."))
        elif (newest - _end_of(flag.period)).days in YEAR_DAYS:
            sentences.append(Phrase("The latest growth in profit is measured from that period."))
    if note.has("net_income_ttm_usual"):
        reported, usual = note.show("net_income_ttm"), note.show("net_income_ttm_usual")
        sentences.append(
            Phrase(
                "Twelve months' net income is {reported} as reported, and an estimated {usual} without one-offs.",
                reported=reported,
                usual=usual,
            )
        )
    if unadjusted_one_offs(note):
        sentences.append(
            Phrase("Twelve months' earnings are as reported, since the effect after tax is not known.")
        )
    return sentences


def _title(note: NoteWriter, flags: list[Flag]) -> Phrase:
    """Call them one-offs only if a cause is known: a tax rate, an impairment, or an item that the company names."""
    if any(flag.cause not in ("margin", "non_operating") or _as_filed(note, flag) for flag in flags):
        return Phrase.plural("One-off.", "One-offs.", len(flags))
    if any((end - start).days in YEAR_DAYS for start, end in (days_of(flag.period) for flag in flags)):
        return Phrase.plural("Unusual period, cause unknown.", "Unusual periods, cause unknown.", len(flags))
    return Phrase.plural("Unusual quarter, cause unknown.", "Unusual quarters, cause unknown.", len(flags))


def _as_filed(note: NoteWriter, flag: Flag) -> tuple[str, str] | None:
    """Return the passage and the sentence in which the company names an amount near the estimate."""
    effect = _fact_of(flag, "_effect")
    size = note.value(effect) if effect else _departure_in_money(note, flag)
    return filed_sentence(note, size, _end_of(flag.period)) if size else None


def _what_stood_out(note: NoteWriter, flag: Flag) -> str:
    values = {"period": period_in_words(flag.period, note.lang), "actual": note.show(flag.facts[0])}
    usual = _fact_of(flag, "_usual_")
    if usual is None:
        return Phrase("In {period}, an impairment took {actual} of revenue.", **values)
    values["usual"] = note.show(usual)
    if flag.cause == "tax":
        return Phrase("In {period}, the tax rate was {actual}, against a usual {usual}.", **values)
    if flag.cause == "non_operating":
        return Phrase(
            "In {period}, tax or items outside operations put the net margin at {actual}, against {usual} had "
            "they been as usual.",
            **values,
        )
    if flag.facts[0].endswith("operating_margin"):
        return Phrase(
            "In {period}, the operating margin was {actual}, against a median of {usual} around it.", **values
        )
    return Phrase(
        "In {period}, the net margin was {actual}, against a median of {usual} around it.", **values
    )


def _effect(note: NoteWriter, flag: Flag) -> str:
    """Give the company's own words for a one-off if it has filed an amount near the estimate, or else the estimate."""
    effect = _fact_of(flag, "_effect")
    if filed := _as_filed(note, flag):
        key, words = filed
        return Phrase(
            "The company reports: “{words}”{source}", words=note.verbatim(words), source=note.cite(key)
        )
    if effect is None:
        return ""
    amount = note.show(effect, unsigned=True)
    if note.value(effect) < 0:
        return Phrase("That cost an estimated {amount} of net income.", amount=amount)
    return Phrase("That added an estimated {amount} to net income.", amount=amount)


def _departure_in_money(note: NoteWriter, flag: Flag) -> float | None:
    """Return by how much of its period's revenue a margin left its usual level."""
    usual, operands = _fact_of(flag, "_usual_"), note.ledger.figures[flag.facts[0]].operands
    if usual is None or len(operands) != 2:
        return None
    return (note.value(flag.facts[0]) - note.value(usual)) / 100 * note.value(operands[1])


def _profit_without_cash(note: NoteWriter) -> list[str]:
    title, profit = note.strong(Phrase("Profit without cash.")), note.show("net_income_ttm")
    if note.value("operating_cash_flow_ttm") < 0:
        used = note.show("operating_cash_flow_ttm", unsigned=True)
        return [
            title,
            Phrase(
                "Over twelve months it reported a profit of {profit} while operations used {used} of cash.",
                profit=profit,
                used=used,
            ),
        ]
    share = note.show("cash_conversion")
    return [
        title,
        Phrase(
            "Over twelve months, operating cash flow was only {share} of a net income of {profit}.",
            share=share,
            profit=profit,
        ),
    ]


def _dilution(note: NoteWriter, flag: Flag) -> list[str]:
    change, day = note.show("share_count_change"), note.day(_end_of(flag.period))
    return [
        note.strong(Phrase("Dilution.")),
        Phrase(
            "The diluted share count rose {change} in the year to {day}, so each share owns less of the company.",
            change=change,
            day=day,
        ),
    ]


def _fact_of(flag: Flag, part: str) -> str | None:
    """Return the id of one of a one-off's own figures, such as `one_off_1_effect`."""
    return next((key for key in flag.facts if key.startswith("one_off_") and part in key), None)


def _is_inside_the_year(note: NoteWriter, flag: Flag) -> bool:
    if not note.has("net_income_ttm"):
        return False
    start, _, end = note.ledger.figures["net_income_ttm"].period.partition("/")
    return start < flag.period[-10:] <= end


def _end_of(period: str) -> date:
    return date.fromisoformat(period[-10:])
