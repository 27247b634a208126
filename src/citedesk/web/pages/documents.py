"""These pages show a filing at a passage."""

from fastapi import APIRouter

router = APIRouter()
