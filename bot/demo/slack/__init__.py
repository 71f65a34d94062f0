"""A stand-in for Slack that refuses what Slack refuses: Web API, Events API and Socket Mode."""

from bot.demo.slack.records import ApiError, NotAcknowledged
from bot.demo.slack.standin import StandIn

__all__ = ["ApiError", "NotAcknowledged", "StandIn"]
