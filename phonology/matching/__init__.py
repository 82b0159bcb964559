"""Counting the marks that trees give to words."""
