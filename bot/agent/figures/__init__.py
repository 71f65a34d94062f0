"""Writes an answer's figures, and marks what it cannot trace. See docs/figure-check.md."""
