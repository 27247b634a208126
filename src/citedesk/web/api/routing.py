"""This module holds what every route of the JSON API shares."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from citedesk.records.runs import Failure

Limit = Annotated[int, Query(ge=1, le=500)]
Name = Annotated[str | None, Query(pattern=r"^[ -~]{0,40}$")]


class Refused(BaseModel):
    """A refused request gets the cause and the fix."""

    schema_version: int
    error: Failure


def api_router() -> APIRouter:
    """Return a router under the API's prefix, whose refusals are described."""
    return APIRouter(
        prefix="/api/v1",
        responses={
            "4XX": {
                "model": Refused,
                "description": "The request was refused. The message gives the cause and the fix.",
            }
        },
    )
