"""Tableaux, priors and weights as other tools and spreadsheets save them."""
