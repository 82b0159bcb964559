"""What to say about a symbol that a chart lacks."""

import unicodedata

from phonology.errors import InputError
from phonology.features.tone import MARKS

_MISTAKEN_FOR = dict(zip("ǝәεγφαɩɷ∫!|", "əəɛɣɸɑɪʊʃǃǀ", strict=True))


class UnknownSymbol(InputError):
    """A word holds something that is neither a segment nor a mark of prosody."""

    def __init__(self, symbol: str) -> None:
        super().__init__(symbol)
        self.symbol = symbol

    def __str__(self) -> str:
        unknown = f"the symbol {quoted(self.symbol)} is not in the feature chart."
        return f"{unknown} {advice(self.symbol)}".rstrip()


def quoted(symbol: str) -> str:
    """A character or symbol as a message should show it, even if it is invisible."""
    if len(symbol) > 1:
        return repr(symbol)
    name = unicodedata.name(symbol, "control character").lower()
    return f"{symbol!r} (U+{ord(symbol):04X}, {name})"


def advice(unknown: str) -> str:
    """What to type for a symbol that no chart is likely to have, if we can tell."""
    if unknown == "-":
        return "Write a dot between syllables, or + between morphemes."
    if unknown == "?":
        return 'The IPA letter is ʔ. If a spreadsheet put it there, save as "CSV UTF-8".'
    if unknown in _MISTAKEN_FOR:
        return f"The IPA letter is {quoted(_MISTAKEN_FOR[unknown])}."
    if unknown == "\u030c":
        return "For š, ž, č and ǰ write ʃ, ʒ, t͡ʃ and d͡ʒ."
    if unknown in MARKS:
        return "A tone follows its vowel or sonorant, in a chart with no tone features of its own."
    if unknown[0].isupper():
        return "Capitals are different symbols. ARPAbet and X-SAMPA are named with --alphabet."
    if len(unknown) > 1 and unknown.isalpha():
        return f"A token between spaces is one segment. Say which, as in --spell {unknown}=X."
    if "\u0361" in unknown or "\u035c" in unknown:
        return "These letters make no affricate, double articulation or diphthong."
    if unicodedata.category(unknown[0]) == "Cf":
        return "It is invisible, so retype the word."
    return ""
