"""Solving phonology problems: the search, with a Gen for alternations and stress."""
