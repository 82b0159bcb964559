"""The result folder, and the workers and checkpoints that fill it."""
