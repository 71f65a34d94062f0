"""Governed metrics: what is stored of them, who sees them, and their SQL."""
