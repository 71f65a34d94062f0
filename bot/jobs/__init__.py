"""Durable work: answering, schedules and clean-up."""
