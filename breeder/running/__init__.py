"""Carrying out an experiment: its runs, their checkpoints, and the workers."""
