"""Stored queries run again on a schedule, with no model."""
