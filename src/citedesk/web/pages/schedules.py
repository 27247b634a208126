"""These pages set and show schedules."""

from fastapi import APIRouter

router = APIRouter()
