"""Screens, forms, buttons and the slash command."""
