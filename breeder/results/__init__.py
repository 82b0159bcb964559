"""Run folders: their layout, reading them, and summing them up."""
