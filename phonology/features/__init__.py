"""Segments and their features: the geometry, charts and the IPA."""
