"""This module cuts a list that is in memory into numbered pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from fastapi import Query

Item = TypeVar("Item")
PageNumber = Annotated[int, Query(alias="page", ge=1)]


@dataclass(frozen=True)
class Paged(Generic[Item]):
    """These are the items of one page."""

    items: Sequence[Item]
    number: int
    last: int


def paged(items: Sequence[Item], number: int, size: int) -> Paged[Item]:
    """Return a page. A number past the end gives the last one."""
    last = max(math.ceil(len(items) / size), 1)
    number = min(number, last)
    return Paged(items[(number - 1) * size : number * size], number, last)
