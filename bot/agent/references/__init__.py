"""Code writes an answer's figures: the model points at them. See docs/figure-check.md."""

from bot.agent.references.instructions import INSTRUCTIONS
from bot.agent.references.writer import MARK, Figure, Written, write_figures

__all__ = ["INSTRUCTIONS", "MARK", "Figure", "Written", "write_figures"]
