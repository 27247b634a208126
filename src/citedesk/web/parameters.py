"""These are the query parameters that several routes take.

A form sends those that were left empty, so an empty day, time or `skip` counts as not given.
"""

from datetime import UTC, date, datetime
from typing import Annotated

from fastapi import Query
from pydantic import AwareDatetime, BeforeValidator

from citedesk.text.formatting import one_line

MOST_COMPARED = 12
_BLANK_IS_NONE = BeforeValidator(lambda text: text or None)

Day = Annotated[date | None, Query(gt=date(1950, 1, 1), lt=date(2060, 12, 31)), _BLANK_IS_NONE]
Before = Annotated[
    AwareDatetime | None,
    Query(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC)),
    _BLANK_IS_NONE,
]
Skip = Annotated[int, Query(ge=0, le=10**7), BeforeValidator(lambda text: text or 0)]
Words = Annotated[str, Query(max_length=200), BeforeValidator(one_line)]
ListName = Annotated[str, Query(alias="list", max_length=200)]
PassageCount = Annotated[int, Query(ge=1, le=100)]
