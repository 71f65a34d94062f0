"""The parts of the figure check. `bot.agent.figures` is the way in.

`scan` finds an answer's figures, `claims` gives each its setting, and `evidence` indexes what could
support one. `lookup` looks for a figure as it stands, and `derivations` tries to work it out.
"""
