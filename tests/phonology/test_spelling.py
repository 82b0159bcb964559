"""What typed text is taken to mean: the IPA, other alphabets, and a language's own conventions."""

import json
import pickle

import pytest
from click.testing import CliRunner

from breeder.cli import main
from phonology import IPA, Chart, InputError, chart_from_dict, marks, parse, read_word
from phonology.features.ipa import GEOMETRY
from phonology.features.language import chart_for, foreign_segments, look_alikes, with_distinctions

# The IPA chart of 2020, row by row.
LETTERS = """pbtdʈɖcɟkɡqɢʔ mɱnɳɲŋɴ ʙrʀ ⱱɾɽ ɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦ ɬɮ ʋɹɻjɰ lɭʎʟ ʘǀǃǂǁ ɓɗʄɠʛ
ʍwɥʜʢʡɕʑɺɧ iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒ"""
WITH_DIACRITICS = """n̥ ŋ̊ s̬ tʰ ɔ̹ ɔ̜ u̟ e̠ ë e̽ n̩ e̯ a˞ b̤ b̰ t̼ tʷ tʲ tˠ tˤ l̴ e̝ e̞ e̘ e̙ t̪ t̺ t̻ ẽ dⁿ dˡ d̚
eː eˑ ĕ pʼ k͈ ɯᵝ r̝̊ ⁿd ᵐb ʰt ˀb ŋ͡ǃ ɡ͡ǀ ᵑǂ n͡m t͡x"""


def segments(text, chart=IPA):
    return " ".join(read_word(text, chart).segments)


def test_the_whole_ipa_is_read_and_can_be_told_apart():
    symbols = [*"".join(LETTERS.split()), *WITH_DIACRITICS.split()]
    read = {read_word(symbol).segments for symbol in symbols}
    assert len(read) == len(symbols) and {len(each) for each in read} == {1}
    inventory = [symbol for (symbol,) in read]
    assert look_alikes(IPA, inventory)
    chart = with_distinctions(IPA, inventory)
    assert not look_alikes(chart, [*inventory, "á", "à"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("/ˈtʃɪp/", "t͡ʃ ɪ p"),
        ("tʃ ɪ p", "t͡ʃ ɪ p"),
        ("t ʃ ɪ p", "t ʃ ɪ p"),
        ("kæts", "k æ t s"),
        ("haʊs", "h a ʊ̯ s"),
        ("ha.ʊs", "h a ʊ s"),
        ("haʊːs", "h a ʊː s"),
        ("t ai m", "t a i̯ m"),
        ("t ia m", "t i̯ a m"),
        ("n ɪə", "n ɪ ə̯"),
        ("m iau", "m i̯ a u̯"),
        ("ta͡ʊn", "t a ʊ̯ n"),
        ("t\u200dse\u200də", "t͡s e ə̯"),
        ("bɒtə\u200dl", "b ɒ t ə l"),
        ("l a‿ m i", "l a m i"),
        ("l a ‿ m i", "l a m i"),
        ("k aᵐ b a", "k a ᵐb a"),
        ("k a mb a", "k a ᵐb a"),
        ("aʰta", "a ʰt a"),
        ("aʰ t a", "a ʰt a"),
        ("tʰta", "tʰ t a"),
        ("a tt a", "a tː a"),
        ("k'at'", "kʼ a tʼ"),
        ("tʰʷa", "tʷʰ a"),
        ("ŋ̍", "ŋ̩"),
        ("s⁽ʲ⁾ tʲ e", "sʲ tʲ e"),
        ("v ɛ n ˀ t a ː", "v ɛ nˀ t aː"),
        ("z u ˦ˀ˥", "z uˀ˦˥"),
        ("ˀa t a", "ʔ a t a"),
    ],
)
def test_usual_spellings(typed, meant):
    assert segments(typed) == meant


def test_a_diphthong_is_one_syllable():
    assert [len(read_word(w).syllables()) for w in ("haʊs", "t ai m", "taim")] == [1, 1, 2]


def test_a_tone_follows_its_whole_segment():
    assert IPA.pieces("ĩ́ːtáɪ") == ["ĩː", "\u0301", "t", "a", "\u0301", "ɪ̯"]
    assert Chart({"aː": {"syll": "+"}}).pieces("áː") == ["aː", "\u0301"]


def test_a_token_of_two_consonants_is_not_split():
    with pytest.raises(InputError, match=r"'sz'.*one segment"):
        read_word("p sz a")
    assert segments("p sz a", chart_for([], IPA, spellings={"sz": "ʂ"})) == "p ʂ a"


def test_raising_and_lowering_change_a_consonants_manner():
    assert marks("*[-son +trill]", "r̝r") == 1
    assert marks("*[+approx +dist]", "ð̞ð") == 1


@pytest.mark.parametrize(
    ("alphabet", "typed", "meant"),
    [
        ("arpabet", "CH AY1 M", "ˈt͡ʃaɪ̯m"),
        ("ARPAbet", "B AH0 N AE1 N AH0", "bə.ˈnæ.nə"),
        ("ARPAbet", "sh ih1 p", "ˈʃɪp"),
        ("xsampa", '"tSaIm', "ˈt͡ʃaɪ̯m"),
        ("X-SAMPA", 'n_d@."r\\`{:t_s_h', "n̪ə.ˈɻæːt͡sʰ"),
        ("X-SAMPA", "k_> a t-S", "kʼatʃ"),
    ],
)
def test_other_alphabets(alphabet, typed, meant):
    assert read_word(typed, chart_for([], IPA, alphabet)).transcription() == meant


@pytest.mark.parametrize(
    ("language", "typed", "meant"),
    [
        ("bajt hawl bɪt bʊk bet t͡ʃɪn", "baɪk", "b a j k"),
        ("bajt hawl bɪt bʊk bet t͡ʃɪn", "tʃeɪn", "t͡ʃ e n"),
        ("bai̯t", "baɪk", "b a i̯ k"),
        ("t͡ʂɨ tʂɨ", "tʂa", "t ʂ a"),
        ("baɪ̯t naɪv", "maɪ", "m a ɪ"),
        ("tsuki matsu", "atsa", "a t͡s a"),
        ("tsai psi ksi", "atsa", "a t s a"),
        ("kæts bits", "tsa", "t s a"),
        ("ts_a k_ai_t", "tsait", "t͡s a i̯ t"),
        ("b_a_ɪ_k t_ʃ_ɪ_p", "t͡ʃaɪ", "t ʃ a ɪ̯"),
        ("b_a_ɪ_k t_ʃ_ɪ_p", "m a ɪ", "m a ɪ̯"),
        ("kala kälä kolo kölö", "mäkö", "m æ k ø"),
        ("kälä kæla", "mä", "m ä"),
        ("k'ata pas'ta", "as'ka", "a sʼ k a"),
        ("'kata pa'ta", "at'a", "a t a"),
    ],
)
def test_new_words_are_read_as_the_list_was(language, typed, meant):
    chart = chart_for([word.replace("_", " ") for word in language.split()], IPA, attested=True)
    saved = chart_from_dict(json.loads(json.dumps(chart.to_dict())))
    assert {segments(typed, c) for c in (chart, saved, pickle.loads(pickle.dumps(chart)))} == {
        meant
    }


def test_the_user_overrules_the_list():
    chart = chart_for(["b a ɪ k", "m a ɪ"], IPA, spellings={"aɪ": "a ɪ", "tʃ": "t ʃ"})
    assert [segments(word, chart) for word in ("tʃaɪ", "tʃ a ɪ")] == ["t ʃ a ɪ"] * 2


def test_added_features_can_be_named_and_leave_other_bits_alone():
    chart = with_distinctions(IPA, ["k", "k͈", "t͈", "a"])
    assert marks(parse("*[+fortis]", chart), "k͈akat͈a") == 2
    assert str(parse("*k͈", chart)) == "*k͈"
    own = IPA.geometry.index("Tone")
    assert chart.geometry.names[:own] == IPA.geometry.names[:own]


def test_a_chart_of_format_1_reads_as_it_did():
    old = chart_from_dict({"geometry": GEOMETRY, "segments": "IPA"})
    assert old == IPA and chart_for(["t͡ʃa"], old) is old
    words = ("tʃaɪ", "p sz ai", "aⁿ d", "tʃ a")
    assert [segments(w, old) for w in words] == ["t ʃ a ɪ", "p s z a i", "aⁿ d", "t͡ʃ a"]


def test_an_initial_ts_among_candidates_shows_nothing():
    assert segments("tsa", chart_for(["tsa", "ta", "tisa"], IPA)) == "t s a"


def test_commands_take_an_alphabet_and_spellings():
    arguments = ["marks", "*[+delrel -cont]", "tSa", "tsa", "--alphabet=X-SAMPA", "--spell=ts=t͡s"]
    assert CliRunner().invoke(main, arguments).stdout == "tSa\t1\ntsa\t1\n"


def test_tones_are_not_taken_for_differences_between_segments():
    chart = with_distinctions(IPA, ["á", "à", "é", "é̞", "è̞"])
    assert chart.distinctions == {"lowered": ["e̞"]}
    assert marks(parse("*[+lowered +startH]", chart), "é̞té̞tè̞té") == 2


def test_a_segment_is_foreign_if_it_or_its_tone_is_but_not_for_their_pairing():
    chart = IPA.changed(inventory={"m": 2, "a˥": 1, "i˩": 1})
    words = [read_word(text, chart).segments for text in ("mi55", "ma", "mu˥", "ma˧˥")]
    assert foreign_segments(words, chart) == [[], [], ["u˥"], ["a˧˥"]]
