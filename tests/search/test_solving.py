"""`breeder solve` and `breeder produce`, on small invented languages."""

import csv
import io
import random
import shutil
from itertools import product

import pytest
from click.testing import CliRunner

import breeder
from breeder.cli import main
from breeder.search.alternations.problem import read_problem
from phonology.errors import InputError

QUICK = {"folds": 0, "restarts": 1}
DEVOICING = [
    *(("bad", "bat"), ("bad+a", "bada"), ("tub", "tup"), ("tub+a", "tuba"), ("pit", "pit")),
    *(("pit+a", "pita"), ("miz", "mis"), ("miz+a", "miza"), ("dam", "dam"), ("kal", "kal")),
]


def command(*words, status=0):
    result = CliRunner().invoke(main, [str(word) for word in words])
    assert result.exit_code == status, result.output or result.exception
    return result


def produced(folder, items, **options):
    return [row.word for row in breeder.produce(folder, items, **options)]


def table(tmp_path, text, name="problem.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.fixture(scope="module")
def lumi(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved") / "lumi"
    return folder, breeder.solve("lumi", folder, {"folds": 2})


def test_paradigms_give_the_forms_that_keep_the_contrast(lumi):
    _, answer = lumi
    stems = {name: "".join(answer.lexicon["stem", name]) for name in ("river", "rope", "night")}
    assert stems == {"river": "kod", "rope": "tok", "night": "bunuz"}
    assert answer.lexicon["prefix", "my"] == ("n",)
    assert not answer.exceptions
    assert len(answer.grammar.trees) <= 7


def test_the_answer_names_the_processes_and_shows_a_tableau_for_each(lumi):
    folder, answer = lumi
    text = (folder / "summary.txt").read_text(encoding="utf-8")
    assert text == f"{answer}\n"
    assert "devoicing" in text
    assert sum(line.startswith("→ ") for line in text.splitlines()) == 3
    assert (folder / "answer.tex").read_text(encoding="utf-8").count(r"\hline\hline") == 3


def test_missing_cells_are_filled(lumi):
    items = [("rain", "singular"), ("rain", "my"), ("snow", "plural"), ("tree", "my")]
    assert produced(lumi[0], items) == ["pot", "mpot", "keli", "ntip"]


def test_a_new_stem_is_known_from_one_form(lumi):
    known = [("wug", "plural", "ɡimebi"), ("dax", "my", "mpulon")]
    items = [("wug", "singular"), ("wug", "my"), ("dax", "plural")]
    assert produced(lumi[0], items, known=known) == ["ɡimep", "ŋɡimep", "pulonu"]


def test_produce_prints_a_row_an_item_and_reads_no_answer(lumi, tmp_path):
    items = "input,word\nn+kub,wrong\np?a,wrong\nn+kub,\n"
    result = command("produce", lumi[0], table(tmp_path, items))
    rows = list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t"))
    assert [row["word"] for row in rows] == ["ŋkup", "", "ŋkup"]
    assert 0.9 < float(rows[0]["probability"]) <= 1
    assert "p?a" in result.stderr


def test_an_unknown_stem_or_cell_has_an_empty_row(lumi):
    rows = breeder.produce(lumi[0], [("wug", "my"), ("rain", "plurl")])
    assert [row.word for row in rows] == ["", ""]
    assert "known" in rows[0].fault
    assert "plural" in rows[1].fault


def test_a_change_reaches_a_segment_that_was_never_seen(tmp_path):
    breeder.solve([*DEVOICING, ("fa", "fa")], tmp_path, QUICK)
    assert produced(tmp_path, ["luɡ", "luɡ+a", "tav", "tan"]) == ["luk", "luɡa", "taf", "tan"]


def test_variable_outputs_get_their_frequencies(tmp_path):
    rows = [(f"{s}t", f"{s}t"[:end], n) for s in ("pas", "mis") for end, n in ((4, 30), (3, 70))]
    answer = breeder.solve([*rows, ("pas", "pas", 100), ("tat", "tat", 100)], tmp_path, QUICK)
    first, second = breeder.produce(tmp_path, ["pist"], top=2)
    assert (first.word, second.word) == ("pis", "pist")
    assert first.probability == pytest.approx(0.7, abs=0.05)
    assert "Variation" in str(answer)
    assert not answer.exceptions


def test_an_opaque_interaction_is_derived(tmp_path):
    """A high vowel palatalises the stop before it, and then deletes before another vowel."""
    rows = [("kati", "kat͡ʃi"), ("muti", "mut͡ʃi"), ("kati+a", "kat͡ʃa"), ("muti+a", "mut͡ʃa")]
    rows += [("kat+a", "kata"), ("mut+a", "muta"), ("pani+a", "pana"), ("pani", "pani")]
    rows += [("nati+a", "nat͡ʃa"), ("nat+a", "nata"), ("kupi+a", "kupa"), ("kupi", "kupi")]
    breeder.solve(rows, tmp_path, {"folds": 0})
    assert produced(tmp_path, ["puti+a", "put+a"]) == ["put͡ʃa", "puta"]


def test_tone_spreads(tmp_path):
    stems = ["pát", "tat", "kúl", "mul", "lím", "nik", "sák"]
    high = {stem: stem in ("pát", "kúl", "lím", "sák") for stem in stems}
    rows = [(stem, "a", stem + "aá"[high[stem]]) for stem in stems]
    rows += [(stem, "b", stem + "ií"[high[stem]] + "n") for stem in stems[:-2]]
    breeder.solve(rows, tmp_path, QUICK)
    assert produced(tmp_path, [("nik", "b"), ("sák", "b")]) == ["nikin", "sákín"]


def test_stress_is_learned_from_a_list_of_stressed_words(tmp_path):
    """The penult if it is heavy, and otherwise the antepenult."""
    chance = random.Random(1)

    def word():
        parts = [chance.choice("ptk") + chance.choice(["a", "i", "aː", "in"]) for _ in range(6)]
        parts = parts[: chance.randint(2, 6)]
        at = -2 if len(parts[-2]) > 2 or len(parts) == 2 else -3
        return ".".join([*parts[:at], "ˈ" + parts[at], *parts[at + 1 :]])

    words = [word() for _ in range(80)]
    breeder.solve(table(tmp_path, "\n".join(["word", *words[:60]])), tmp_path / "out", QUICK)
    assert produced(tmp_path / "out", [w.replace("ˈ", "") for w in words[60:]]) == words[60:]


def test_a_word_that_cannot_be_derived_is_listed(tmp_path):
    answer = breeder.solve([*DEVOICING, ("ta", "tamakilu")], tmp_path, QUICK)
    assert [each.word.text for each in answer.exceptions] == ["ta → tamakilu"]
    assert "1 exception among 11 words" in str(answer)
    assert "tamakilu" in str(answer).partition("Exceptions")[2]


def test_a_rare_change_in_a_long_list_is_an_exception(tmp_path):
    stems = ["".join(each) for each in product("ptkmns", "aiu", "bdɡptkmn") if each != (*"sat",)]
    rows = [(stem, stem.translate(str.maketrans("bdɡ", "ptk"))) for stem in stems]
    rows += [(f"{stem}+a", f"{stem}a") for stem in stems] + [("sat", "sit")]
    answer = breeder.solve(rows, tmp_path, QUICK)
    assert [each.word.text for each in answer.exceptions] == ["sat → sit"]
    assert produced(tmp_path, ["sad", "sak"]) == ["sat", "sak"]


def test_a_predictable_vowel_is_inserted_and_not_stored(tmp_path):
    plurals = [
        "kæts",
        "dɔɡz",
        "bʌsəz",
        "t͡ʃɝt͡ʃəz",
        "d͡ʒʌd͡ʒəz",
        "deɪz",
        "kʌps",
        "bɛdz",
        "ɹoʊzəz",
        "bʊks",
        "pɛnz",
    ]
    rows = [(word, "singular", word[:-1].removesuffix("ə")) for word in plurals]
    answer = breeder.solve([*rows, *((word, "plural", word) for word in plurals)], tmp_path, QUICK)
    assert answer.lexicon["stem", "bʌsəz"] == ("b", "ʌ", "s")


def test_a_problem_with_no_alternation_has_an_empty_grammar(tmp_path):
    answer = breeder.solve([("pa", "pa"), ("ti", "ti")], tmp_path)
    assert not answer.grammar.trees
    assert produced(tmp_path, ["kupa"]) == ["kupa"]


def test_what_the_user_fixes_stays(tmp_path):
    fixing = ["--underlying", "plural=-u", "--underlying", "rope=toɡ", "--constraint", "*[σ V"]
    command("solve", "lumi", "--out", tmp_path, "--set", "folds=0", *fixing)
    assert [row.input for row in breeder.produce(tmp_path, [("rope", "singular")])] == ["toɡ"]
    assert [row.input for row in breeder.produce(tmp_path, [("road", "plural")])] == ["pen+u"]
    assert "*[σ[+syll]" in (tmp_path / "constraints.csv").read_text(encoding="utf-8").replace(
        " ", ""
    )


def test_a_seed_fixes_the_answer_whatever_the_workers(tmp_path):
    for jobs in (1, 2):
        breeder.solve(DEVOICING, tmp_path / str(jobs), {"runs": 2, "folds": 1}, jobs=jobs)
    for name in ("runs.csv", "constraints.csv", "words.csv", "runs/0002/analyses.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_words_are_written_as_the_problem_writes_them(tmp_path):
    rows = [("gadʒ", "gatʃ"), ("gadʒ+a", "gadʒa"), ("ma:d", "ma:t"), ("tʃad+a", "tʃada")]
    breeder.solve(rows, tmp_path, QUICK)
    assert produced(tmp_path, ["ga:dʒ"]) == ["ga:tʃ"]


@pytest.mark.parametrize(
    "text",
    [
        "stem,cell,word\ndog,N;SG,pat\ndog,N;PL,pada\ncat,N;SG,mis\n",
        "Lemma,N;SG,N;PL,notes\ndog,pat,pada,x\ncat,mis,—\n",
        "Meaning,N;SG,N;PL\ndog,pat,pada\ncat,mis,—\n",
        "lemma,form,features\ndog,pat,N;SG\ndog,pada,N;PL\ncat,mis,N;SG\n",
        "dog\tpat\tN;SG\ndog\tpada\tN;PL\n\ncat\tmis\tN;SG\n",
        "dog\tpat\tN;SG\tpat\ndog\tpada\tN;PL\tpad|a\ncat\tmis\tN;SG\tmis\n",
    ],
)
def test_every_layout_of_paradigms_reads_alike(text, tmp_path):
    forms = read_problem(table(tmp_path, text)).forms
    expected = [("dog", "N;SG", "pat"), ("dog", "N;PL", "pada"), ("cat", "N;SG", "mis")]
    assert sorted((form.stem, form.cell, form.word.text) for form in forms) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("input,word\n", "no words"),
        ("word\npat\n", "breeder learn"),
        ("input,word\npad,pat\n,pit\n", "row 3: the word 'pit' has no input"),
        ("input,word\npad,pa?\n", "row 2"),
        ("input,word,frequency\npad,pat,-1\n", "frequency"),
        ("stem,sg,pl\na,pat,pada\na,pit,pita\n", "row 2 has the stem 'a' too"),
        ("kot,kodu\ntok,toku\n", "row 1: these may be words"),
        ("gloss,nom,acc\n,sg,pl\nriver,kot,kodu\n", "row 2: this looks like a second header"),
        ("input,word\nUR,SR\npad,pat\n", "row 2: this looks like a second header"),
        ("pat\tdog\tN;SG\npada\tdog\tN;PL\n", "the lemma first"),
        ("stem,sg\na,pat\n", "two or more cells"),
    ],
)
def test_a_bad_table_gets_one_message_and_no_folder(text, cause, tmp_path):
    result = command("solve", table(tmp_path, text), "--out", tmp_path / "out", status=2)
    assert cause in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("given", "cause"), [({"plurl": "-u"}, "plural"), ({"plural": "u"}, "- for the stem")]
)
def test_a_bad_underlying_form_is_refused(given, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        breeder.solve("lumi", tmp_path, {"underlying": given})


def test_a_damaged_lexicon_is_reported(lumi, tmp_path):
    path = shutil.copytree(lumi[0], tmp_path / "copy") / "runs" / "0001" / "analyses.json"
    path.write_text(path.read_text("utf-8").replace("river", "brook"), "utf-8")
    with pytest.raises(InputError, match=r"analyses\.json is damaged"):
        breeder.produce(tmp_path / "copy", ["pad"])
