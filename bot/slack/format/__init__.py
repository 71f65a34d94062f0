"""Blocks and text, within Slack's limits."""
