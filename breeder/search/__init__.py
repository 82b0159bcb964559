"""Breeding a phonotactic grammar from a lexicon, against losers that the learner makes."""
