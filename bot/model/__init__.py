"""The model APIs, behind our own message type."""
