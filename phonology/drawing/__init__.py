"""Trees as phonologists draw them: one diagram, painted in several media."""
