"""The language in which the model points at results: {{sum(r1.revenue)}}."""
