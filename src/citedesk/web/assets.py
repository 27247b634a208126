"""This module serves the app's styles, scripts and icon. Every page works without the scripts."""

from importlib.resources import files
from importlib.resources.abc import Traversable

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

router = APIRouter()
_STATIC = files("citedesk.web") / "static"
_REPORTS = files("citedesk.present") / "templates"
_REPORT_STYLES = ("note.css", "digest.css", "sweep.css", "tearsheet.css")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    """Give all the styles as one file, all the scripts as one, or the icon."""
    if name == "app.css":
        content, media_type = _styles(), "text/css"
    elif name == "app.js":
        content, media_type = _scripts(), "text/javascript"
    elif name == "icon.svg":
        content, media_type = (_STATIC / name).read_text("utf-8"), "image/svg+xml"
    else:
        raise HTTPException(404)
    return Response(content, headers={"Cache-Control": "max-age=300"}, media_type=media_type)


def _styles() -> str:
    """The general styles come first, then the reports', and then those of each area, which can override both."""
    sheets = [_REPORTS / "style.css", _STATIC / "app.css", *(_REPORTS / name for name in _REPORT_STYLES)]
    return "".join(sheet.read_text("utf-8") for sheet in sheets + _files_in("styles"))


def _scripts() -> str:
    """Each script gets a block of its own, so that their names cannot clash."""
    blocks = ["{\n" + script.read_text("utf-8") + "}\n" for script in _files_in("scripts")]
    return '"use strict";\n' + "".join(blocks)


def _files_in(folder: str) -> list[Traversable]:
    return sorted((_STATIC / folder).iterdir(), key=lambda file: file.name)
