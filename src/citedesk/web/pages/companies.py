"""These pages list the companies, and show each."""

from fastapi import APIRouter

router = APIRouter()
