"""People's own trials: replaying them, and the likelihood of their responses."""
