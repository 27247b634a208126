"""This module words a quote and a task for the app, which has a form's fields where a terminal has flags."""

import re

from citedesk.i18n import Phrase, translate
from citedesk.present.labels import term

FLAG = re.compile(r"(?<![\w-])--([a-z][a-z-]*)")
_FIELDS = {
    "--depth full": Phrase("“Research note” under Depth"),
    "--max-cost": Phrase("“Cap, in dollars”"),
    "--capital": Phrase("“Capital”"),
    "--currency": Phrase("“Currency”"),
    "--decimal": Phrase("“Decimal mark”"),
    "--map": Phrase("“Columns and symbols”"),
}
_ENGLISH_REWORDINGS = (
    (r"Pass --decimal \. or --decimal ,", "Choose a --decimal."),
    (r"Pass --map (?=\S)", "Under --map, write "),
    (r"pass --map (?=\S)", "then under --map, write "),
    (r"as in --map (?=\S)", "under --map, as in "),
    (r"--map (?=[^\s=]+=)", ""),
    (r", or --capital\.", ", or give a --capital."),
    (r"the store's close", "the last close"),
    (r"add --depth full", "choose --depth full"),
    (r"`citedesk holdings` lists all (\d+) conflicts", r"There are \1 conflicts in all"),
)
_STEPS = {
    "fetch": Phrase("Fetching data"),
    "digest": Phrase("Making the digest"),
    "scoring": Phrase("Scoring past calls"),
    "delivery": Phrase("Sending a digest"),
}
_WAITING_FOR_BATCHES = re.compile(r"waiting for [\d,]+ calls in batches")
_ASKING = re.compile(r"asking (?P<model>\S+)")


def with_field_names(text: str, lang: str) -> str:
    """Return a message with the form's fields in the place of the flags that they stand for."""
    for pattern, replacement in _ENGLISH_REWORDINGS:
        text = re.sub(pattern, replacement, text)
    for flag, field in _FIELDS.items():
        text = text.replace(flag, translate(field, lang))
    return text


def with_setting_names(text: str) -> str:
    """Return a message with each flag named as the setting that it is."""
    return FLAG.sub(lambda flag: flag[1].replace("-", "_"), text)


def rough_duration(seconds: int) -> Phrase:
    """Return a length of time as a person would give an estimate of it."""
    if seconds < 60:
        return Phrase("under a minute")
    if seconds < 2 * 3_600:
        return Phrase.plural("{count} minute", "{count} minutes", round(seconds / 60))
    if seconds < 2 * 86_400:
        return Phrase.plural("{count} hour", "{count} hours", round(seconds / 3_600))
    return Phrase.plural("{count} day", "{count} days", round(seconds / 86_400))


def activity(doing: str) -> str:
    """Return what a job says that it is doing, as a phrase if it is one that the catalogue has."""
    if _WAITING_FOR_BATCHES.fullmatch(doing):
        return ""  # the page says this from the run, which knows it after a restart too
    if asking := _ASKING.fullmatch(doing):
        return Phrase("asking {model}", model=asking["model"])
    return _STEPS.get(doing) or term(doing)
