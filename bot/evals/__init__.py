"""Scoring a model against questions with known SQL."""
