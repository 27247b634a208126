"""These are the parameters that filter and page a list. A form sends those left empty, which count as not given."""

from typing import Annotated

from fastapi import Query
from pydantic import BeforeValidator

from citedesk.text.formatting import one_line
from citedesk.web import context

_BLANK_IS_NONE = BeforeValidator(lambda text: text or None)

Day = Annotated[context.Day, _BLANK_IS_NONE]
Before = Annotated[context.Before, _BLANK_IS_NONE]
Skip = Annotated[context.Skip, BeforeValidator(lambda text: text or 0)]
Words = Annotated[str, Query(max_length=200), BeforeValidator(one_line)]
