"""These pages find companies, passages and reports."""

from fastapi import APIRouter

router = APIRouter()
