"""These pages add data to the store, and take it back."""

from fastapi import APIRouter

router = APIRouter()
