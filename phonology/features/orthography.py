"""How words are typed: in which alphabet, and which spellings stand for which segments."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from phonology.errors import InputError, suggestion
from phonology.features.tone import ACCENTS

TIE, GLIDE = "\u0361", "\u032f"
TONE_ACCENTS = "".join(ACCENTS)
VOWEL_LETTERS = "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿɿʅ"
BREAK = "\0"  # keeps two segments apart without making the word one that is typed with spaces

STRESS_DIGITS = "IPA-stress-digits"  # IPA, with ARPAbet's 1, 2 or 0 after a vowel or its syllable
PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵", "012345")

_ACCENT = re.compile(f"[{TONE_ACCENTS}]")
_STRESS_MARKS = {"1": "ˈ", "2": "ˌ", "0": "", "": ""}
_STRESSED = re.compile(rf"((?:[{VOWEL_LETTERS}][\u0300-\u036fːˑ:]*)+[^\d{VOWEL_LETTERS}]*)([012])")


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# The CMU Pronouncing Dictionary's phones, and then those that TIMIT adds.
_ARPABET = _pairs(
    """AA ɑ AE æ AH ʌ AO ɔ AW aʊ̯ AY aɪ̯ EH ɛ ER ɝ EY eɪ̯ IH ɪ IY i OW oʊ̯ OY ɔɪ̯ UH ʊ UW u
    B b CH t͡ʃ D d DH ð F f G ɡ HH h JH d͡ʒ K k L l M m N n NG ŋ P p R ɹ S s SH ʃ T t TH θ V v
    W w Y j Z z ZH ʒ AH0 ə ER0 ɚ
    AX ə AXR ɚ IX ɨ UX ʉ DX ɾ EL l̩ EM m̩ EN n̩ ENG ŋ̍ HV ɦ NX ɾ̃ Q ʔ WH ʍ"""
)
_ARPABET_PHONE = re.compile(r"(?<![^\s.+(\[/])([A-Za-z]+)([012]?)(?![^\s.+)\]/])")

# Wells (1995). Its small letters are the IPA's own.
_X_SAMPA = _pairs(
    r"""b_< ɓ d` ɖ d_< ɗ g_< ɠ h\ ɦ j\ ʝ l` ɭ l\ ɺ n` ɳ p\ ɸ r` ɽ r\ ɹ r\` ɻ s` ʂ s\ ɕ t` ʈ v\ ʋ
    x\ ɧ z` ʐ z\ ʑ A ɑ B β B\ ʙ C ç D ð E ɛ F ɱ G ɣ G\ ɢ G\_< ʛ H ɥ H\ ʜ I ɪ I\ ᵻ J ɲ J\ ɟ J\_< ʄ
    K ɬ K\ ɮ L ʎ L\ ʟ M ɯ M\ ɰ N ŋ N\ ɴ O ɔ O\ ʘ P ʋ Q ɒ R ʁ R\ ʀ S ʃ T θ U ʊ U\ ᵿ V ʌ W ʍ X χ
    X\ ħ Y ʏ Z ʒ @ ə @\ ɘ @` ɚ { æ } ʉ 1 ɨ 2 ø 3 ɜ 3\ ɞ 3` ɝ 4 ɾ 5 ɫ 6 ɐ 7 ɤ 8 ɵ 9 œ & ɶ ? ʔ ?\ ʕ
    <\ ʢ >\ ʡ !\ ǃ |\ ǀ |\|\ ǁ =\ ǂ " ˈ % ˌ : ː :\ ˑ ^ ꜛ ! ꜜ -\ ‿ ' ʲ ` ˞ _> ʼ _?\ ˤ _G ˠ _h ʰ
    _j ʲ _l ˡ _n ⁿ _w ʷ _` ˞ p_< ɓ̥ t_< ɗ̥ k_< ɠ̥ _1 ¹ _2 ² _3 ³ _4 ⁴ _5 ⁵"""
) | {
    code: mark.removeprefix("◌")
    for code, mark in _pairs(
        r"""_" ◌̈ _+ ◌̟ _- ◌̠ _0 ◌̥ = ◌̩ _= ◌̩ _^ ◌̯ _} ◌̚ ~ ◌̃ _~ ◌̃ _A ◌̘ _a ◌̺ _c ◌̜ _d ◌̪ _e ◌̴
        _k ◌̰ _m ◌̻ _N ◌̼ _O ◌̹ _o ◌̞ _q ◌̙ _r ◌̝ _t ◌̤ _v ◌̬ _X ◌̆ _x ◌̽ _T ◌̋ _H ◌́ _M ◌̄ _L ◌̀
        _B ◌̏ _F ◌̂ _\ ◌̂ _R ◌̌ _/ ◌̌ _ ◌͡"""
    ).items()
}
_X_SAMPA["-"] = BREAK
_X_SAMPA_CODE = re.compile("|".join(map(re.escape, sorted(_X_SAMPA, key=len, reverse=True))))


def _from_arpabet(text: str) -> str:
    def phone(found: re.Match[str]) -> str:
        code, stress = found[1].upper(), found[2]
        ipa = _ARPABET.get(code + stress) or _ARPABET.get(code)
        return _STRESS_MARKS[stress] + ipa if ipa else found[0]

    return _ARPABET_PHONE.sub(phone, text)


def _from_x_sampa(text: str) -> str:
    return _X_SAMPA_CODE.sub(lambda found: _X_SAMPA[found[0]], text)


def _from_stress_digits(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text).translate(PLAIN_DIGITS)
    return _STRESSED.sub(lambda found: _STRESS_MARKS[found[2]] + found[1], decomposed)


ALPHABETS: dict[str, Callable[[str], str]] = {
    "IPA": str,
    "ARPAbet": _from_arpabet,
    "X-SAMPA": _from_x_sampa,
    STRESS_DIGITS: _from_stress_digits,
}


def alphabet_name(typed: str) -> str:
    """One of the `ALPHABETS`, from its name in any case, with or without the hyphen."""
    for name in ALPHABETS:
        if name.casefold().replace("-", "") == typed.casefold().replace("-", ""):
            return name
    raise InputError(f"There is no alphabet {typed!r}. {suggestion(typed, ALPHABETS)}")


@dataclass(frozen=True)
class Orthography:
    """What is done to a typed word before it is cut into segments, as `chart_for` decides.

    >>> Orthography("X-SAMPA", {"tʃ": "t͡ʃ"}).to_ipa('"tS{t')
    'ˈt͡ʃæt'
    """

    alphabet: str = "IPA"
    spellings: Mapping[str, str] = field(default_factory=dict)

    def to_ipa(self, text: str) -> str:
        """The text in IPA, with a `BREAK` between segments that must stay apart."""
        if self.alphabet != "IPA":
            text = ALPHABETS[self.alphabet](text)
        return self.respelled(text) if self.spellings else text

    def respelled(self, text: str) -> str:
        """Like `to_ipa`, for text that is in IPA already."""
        text = unicodedata.normalize("NFD", text)
        return self._typed.sub(self._segments, text) if self.spellings else text

    @cached_property
    def _meant(self) -> dict[str, str]:
        return {
            unicodedata.normalize("NFD", typed): BREAK.join(
                unicodedata.normalize("NFD", meant).split()
            )
            for typed, meant in self.spellings.items()
        }

    @cached_property
    def _typed(self) -> re.Pattern[str]:
        choices = []
        for typed in sorted(self._meant, key=len, reverse=True):
            first, rest = typed[0], re.escape(typed[1:]).replace("ɡ", "[gɡ]")
            if rest and first in VOWEL_LETTERS and typed[-1] in VOWEL_LETTERS:
                # A diphthong may have a tone. A second vowel with marks of its own is no glide.
                rest = f"[{TONE_ACCENTS}]*{rest}(?![\u0300-\u036f:ːˑ])"
            # With a plain letter first, the search skips quickly to where a spelling may start.
            firsts = "ɡg" if first == "ɡ" else first
            choices += [f"{re.escape(letter)}(?<!{TIE}.){rest}" for letter in firsts]
        return re.compile("|".join(choices))

    def _segments(self, found: re.Match[str]) -> str:
        if (meant := self._meant.get(found[0])) is not None:
            return meant
        meant = self._meant[_ACCENT.sub("", found[0]).replace("g", "ɡ")]
        return meant[:1] + "".join(_ACCENT.findall(found[0])) + meant[1:]
