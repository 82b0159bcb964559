import re

import pytest
from support.experiments import from_table, loaded, words, written

from phonology import InputError

CHART = ",syll,voice,ant\nS,-,-,+\nH,-,-,0\nSH,-,-,-\nV,-,+,0\nAA,+,+,0\n"


@pytest.mark.parametrize(
    "pair", ["Winner LOSER", "legal illegal", "1 0", "TRUE FALSE", "+ −", "yes no", "good bad"]
)
def test_labels_have_synonyms(tmp_path, pair):
    experiment = from_table(tmp_path, "Word,Label\npad,{}\nbat,{}\n".format(*pair.split()))
    assert (words(experiment, "winner"), words(experiment, "loser")) == (["pad"], ["bat"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,label\npa,winner\nba,looser", "row 3, column 'label': a label is winner or loser"),
        ("word,label\npa,winner\nba,", "row 3, column 'label'"),
        ("word,label\npa,1\nba,2", "row 3, column 'label'"),
        ("word,label\npa,winner\n,loser", "row 3, column 'word': the word is missing"),
        ("word,label\npa,winner\nb@,loser", "row 3: Cannot read the word 'b@'"),
        ("word,label\n", "row 1: there are no stimuli"),
        ("word,label\npa,loser", "row 2: the phase 'training' has no winner"),
        ("word,lable\npa,winner\nba,loser", "row 1: the column 'lable' would be ignored"),
        ("word,label,frequncy\npa,winner,2\nba,loser,1", "Did you mean 'frequency'?"),
        ("word,type\npa,target\nba,foil\nma,filler", "If 'type' tells winners from losers"),
        ("word,count,freq\npa,1,2", "'count' and 'freq' could both be the frequency"),
        ("word\npa\nb@\nt@\nk$", "In all, 3 of 4 words cannot be read"),
        ("word,status\npa,legal\nba,illegal", "If 'status' tells winners from losers"),
        ("word,type\npa,A\nba,B\nta,A", "If 'type' tells winners from losers"),
        ("word,frequency\npa,0", "row 2, column 'frequency': it must be above 0"),
        ("word,frequency\npa,many", "row 2, column 'frequency'"),
        ("winner,loser,loser2\npa,ba,none", "row 2, column 'loser2': Cannot read the word 'none'"),
        ("input,word\npad,pat\nmissing,bat", "row 3, column 'input': Cannot read the word"),
        ("input,word\npad,pat\nNA,bat", "row 3, column 'input': the input is missing"),
        ("word,frequency\npa,1e999", "row 2, column 'frequency'"),
        ("word,rating\npa,3", "row 2, column 'rating': only test items are rated"),
        ("word,phase\npa,\nta,posttest", "row 2, column 'phase'"),
        ("word,phase\npa,train\nta,Posttest", "row 3: the phase 'posttest' would be trained on"),
        ("word,label,block\npa,1,Train\nba,0,Train\nta,1,Test", "row 4, column 'block': this says"),
        ("word,label,group\npa,1,old\nba,0,old\nta,1,posttest", "no column is called 'phase'"),
        ("word,phase\npa,training\nka,\nta,test\nti,", "row 3, column 'phase': other rows name"),
        ("word,label\n*pa,winner\nba,loser", "row 2, column 'word': a star marks a loser"),
        ("winner,loser\npa,ba\nta,", "row 3, column 'loser': each row is one choice"),
        ("winner,loser,rating\npa,ba,3", "row 2, column 'rating'"),
        ("item,label\npa,winner\nba,loser", "no column is called 'word'"),
        ("word,phase\npa,test", "no stimuli to train on"),
        ("word,label,set\npa,winner,1\nba,loser,1\nta,winner,2", "row 4: the set '2' has no loser"),
        ("input,word\npad,pat\n,bat", "row 3, column 'input': the input is missing"),
        ("input,word\npad,pad → pat", "the input is in the word as well"),
    ],
)
def test_a_bad_table_gets_one_message_with_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        from_table(tmp_path, text)
    assert str(refusal.value).startswith(str(tmp_path / "stimuli.csv"))


def test_columns_have_the_names_that_they_have_in_word_lists(tmp_path):
    text = "Word,IPA,Count,Grammatical\nchat,ʃa,100,yes\nbas,ba,1,no\n"
    rows = [row[:3] for row in from_table(tmp_path, text).task.stimuli]
    assert rows == [("ʃa", "winner", 100), ("ba", "loser", 1)]


def test_stimuli_that_differ_in_a_diacritic_can_be_told_apart(tmp_path):
    experiment = loaded(tmp_path, 'winners = ["k͈a"]\nlosers = ["ka"]')
    assert experiment.chart.masks("k͈") != experiment.chart.masks("k")


def test_a_template_keeps_its_slots_apart(tmp_path):
    experiment = loaded(tmp_path, 'winners = ["a{t,tʃ}{ʃ,s}"]\nlosers = ["ka"]')
    assert experiment.task.words[0].segments == ("a", "t", "ʃ")


def test_stars_mark_losers(tmp_path):
    experiment = from_table(tmp_path, "word,phase\npad,\n*bat,\ntib,test\n* dip,test\n")
    labels = [(row.word, row.label) for row in experiment.task.stimuli]
    assert labels == [("pad", "winner"), ("bat", "loser"), ("tib", "winner"), ("dip", "loser")]


def test_a_row_may_be_a_whole_choice(tmp_path):
    text = "Winner,Loser,Loser 2,Phase\npad,*bat,,\ntib,dip,dib,\nkud,gut,,Test\n"
    contests = from_table(tmp_path, text).task.contests
    sets = {
        phase: [[row.word for row in c.winners + c.losers] for c in contests[phase] if c.fixed]
        for phase in contests
    }
    assert sets == {"training": [["pad", "bat"], ["tib", "dip", "dib"]], "test": [["kud", "gut"]]}


@pytest.mark.parametrize("blank", ["NA", "none", "n/a", "#N/A", "nan", "?"])
def test_a_placeholder_is_an_empty_cell(tmp_path, blank):
    table = "word,label,set,frequency,phase,rating\n"
    table += "pa,+,_,2,_,_\nba,-,_,_,_,_\nti,+,_,_,_,_\nka,_,_,_,test,3\nku,_,_,_,test,_\n"
    marked, empty = (from_table(tmp_path, table.replace("_", each)) for each in (blank, ""))
    assert marked.task.stimuli == empty.task.stimuli
    assert words(marked, "loser") == ["ba"]


def test_a_choice_may_lack_a_loser_or_have_one_like_a_placeholder(tmp_path):
    experiment = from_table(tmp_path, "winner,loser,loser2\npa,ba,NA\nti,na,/none/\n")
    read = ["".join(word.segments) for word in experiment.task.words]
    assert read == ["pa", "ba", "ti", "na", "none"]


def test_columns_of_notes_are_ignored(tmp_path):
    experiment = from_table(tmp_path, "gloss,word\ndog,pata\ncat,kiti\nhen,tuku\n")
    assert words(experiment, "winner") == ["pata", "kiti", "tuku"]


def test_a_table_of_test_items_cannot_train(tmp_path):
    written(tmp_path, "word,phase\nta,training", "test.csv")
    with pytest.raises(InputError, match="row 2, column 'phase': these are test items"):
        loaded(tmp_path, 'winners = ["pa", "ki"]\n[test]\nstimuli = "test.csv"')


def test_templates_of_a_set_run_in_step(tmp_path):
    experiment = loaded(tmp_path, 'sets = [["{p,t}Vd", "{b,d}Vt"]]\n[classes]\nV = ["a", "i"]')
    sets = [(c.winners[0].word, c.losers[0].word) for c in experiment.task.contests["training"]]
    assert sets == [("pad", "bat"), ("pid", "bit"), ("tad", "dat"), ("tid", "dit")]


def test_classes_respect_the_symbols_of_a_users_chart(tmp_path):
    written(tmp_path, CHART, "chart.csv")
    text = 'features = "chart.csv"\nwinners = ["{S,V}{H,V}A"]\nlosers = ["SHAA"]\n[classes]\n'
    experiment = loaded(tmp_path, text + 'A = ["AA"]')
    assert [" ".join(word.segments) for word in experiment.task.words] == [
        *("S H AA", "S V AA", "V H AA", "V V AA", "SH AA")
    ]
    with pytest.raises(InputError, match="the class 'V' has the name of a segment"):
        loaded(tmp_path, text + 'V = ["AA"]')


def test_phases_come_in_the_order_of_the_table_or_of_the_settings(tmp_path):
    table = "word,label,phase\npa,1,L2\nba,0,L2\nti,1,Testing\ndi,0,test\nba,1,L1\npa,0,L1\n"
    assert from_table(tmp_path, table).task.phases == ["l2", "l1"]
    text = 'stimuli = "stimuli.csv"\n[[phase]]\nname = "L1"\ntrials = 3\n[[phase]]\nname = "L2"'
    experiment = loaded(tmp_path, text, {"trials": 2})
    assert experiment.trials(0).phase.tolist() == [0, 0, 0, 1, 1]
    assert [word.text for word in experiment.task.training_words] == ["ba", "pa"]


def test_settings_say_how_a_table_is_written(tmp_path):
    written(tmp_path, "Sound,Kind\nSai,1\ntsa,0", "s.csv")
    text = 'stimuli = "s.csv"\nalphabet = "X-SAMPA"\n[spellings]\nai = "a j"\nts = "t s"\n'
    experiment = loaded(tmp_path, text, {"columns.word": "Sound", "columns.label": "Kind"})
    assert [word.segments for word in experiment.task.words] == [("ʃ", "a", "j"), ("t", "s", "a")]
