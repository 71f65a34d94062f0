"""Named sources: their catalogs, their connection limits, and a channel's scope."""
