"""This module says what a form or another program may ask of the saved rules."""

from pydantic import Field

from citedesk.web.services.requests import Request


class RuleChoice(Request):
    """This names a saved rule."""

    name: str = Field(max_length=200)


class RuleToSave(RuleChoice):
    """This gives a name to the rule that a backtest fitted."""

    run: str = Field(max_length=200)
    replace: bool = Field(False, description="Write over a rule of that name.")
