"""MCP: one more way in to the same gate, for a team's other assistants."""
