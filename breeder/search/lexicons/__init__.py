"""Phonotactics from a word list: the search, on each word against its near misses."""
