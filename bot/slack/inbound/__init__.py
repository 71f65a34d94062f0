"""From Slack's requests to values and handlers."""
