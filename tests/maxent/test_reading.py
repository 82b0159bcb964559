import io
import json
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tableau_samples import bait

from breeder import maxent
from breeder.maxent import Prior, read_tableaux
from breeder.maxent.formats import sheets
from phonology import InputError

CSV = "Input,Output,Frequency,NoCoda,Max\npat,pat,3,1,0\npat,pa,1,0,1\nŋa,ŋa,2,0,0\nŋa,a,0,0,2\n"
ROWS = "pat,pat,3,1,\n,pa,1,,1\nŋa,ŋa,2,,\n,a,,,2\n"
PLAIN = {
    "maxent.ot": CSV,
    "blank cells": "Input,Output,Frequency,NoCoda,Max\npat,pat,3,1,\n,pa,1,,1\nŋa,ŋa,2\n,a,,,2\n",
    "OTSoft": ",,,NoCoda,Max\n,,,NC,M\npat,pat,3,1,\n,pa,1,,1\nŋa,ŋa,2,,\n,a,,,2\n",
    "OTSoft without short names": ",,,NoCoda,Max\npat,pat,3,*\n,pa,1,,*!\nŋa,ŋa,2\n,a,,,**\n",
    "OTSoft with a title": "Pilot 3,,,NoCoda,Max\n,,,NC,M\n" + ROWS,
    "OTSoft with labels": "Input,Cand,Freq,NoCoda,Max\nInput,Cand,Freq,NC,M\n" + ROWS,
    "OTSoft with one long name": ",,,Faith,Faith\n,,,NoCoda,Max\n" + ROWS,
    "OT-Help": f",,,NoCoda,Max\n,,,NC,M\n/** x\n{ROWS}[end of tableaux]\n[minimal weight],1\n",
    "weights above": ",,,2.5,1\n,,,NoCoda,Max\n" + ROWS,
    "R's NA": ",,,NoCoda,Max\npat,pat,3,1,NA\nNA,pa,1,NA,1\nŋa,ŋa,2,NA,NA\nNA,a,NA,NA,2\n",
    "hgR": CSV.replace("Input,Output,Frequency", "input,output,probability"),
    "other names": CSV.replace("Input,Output,Frequency", "Stem,Form,FREQ"),
    "another order": "Output,Input,NoCoda,Max,Count\npat,pat,1,0,3\npa,pat,0,1,1\n"
    "ŋa,ŋa,0,0,2\na,ŋa,0,2,0\n",
    "the labels last": "NoCoda,Max,Count,Output,Input\n1,0,3,pat,pat\n0,1,1,pa,pat\n"
    "0,0,2,ŋa,ŋa\n0,2,0,a,ŋa\n",
    "notes": CSV.replace("Max\n", "Max,Notes\n").replace("3,1,0", "3,1,0,check this"),
    "glosses": "Input,Gloss,Output,Count,NoCoda,Max\npat,dog,pat,3,1\n,,pa,1,,1\n"
    "ŋa,I,ŋa,2\n,,a,,,2\n",
    "zeros written at length": CSV.replace("0,0,2", "0.0,00,02"),
    "a title": "Pilot 3,,,,\n\n" + CSV,
    "row names": "".join(f"{i or ''},{line}\n" for i, line in enumerate(CSV.splitlines())),
    "inputs on rows of their own": CSV.replace("pat,pat", "pat\n,pat").replace("pat,pa,", ",pa,"),
}
HIDDEN = {
    "hgR": "input,output,hidden,probability,Iamb,Parse\n"
    "ta,TA,(TA),1,1,0\nta,ta,ta,0,0,1\nta,TA,(T)A,1,0,2\n",
    "a frequency given once": "input,output,hidden,probability,Iamb,Parse\n"
    "ta,TA,(TA),1,1,0\n,,(T)A,,0,2\n,ta,ta,,0,1\n",
    "Prickett": "UR,SR,p,HR,Iamb,Parse\nta\n,TA,1\n,,,(TA),1,0\n,,,(T)A,0,2\n,ta,0\n,,,ta,0,1\n",
}
GRAMMAR = r"""<MaximumEntropy>
0 ! leak
2 constraints
constraint [1]: "N\s{o}Coda" 102.5 100 1 ! "NoCoda" 7
constraint [2]: "Max" -1e-2 100 1 ! Max

0 fixed rankings

2 tableaus
input [1]: "pat" 2
   candidate [1]: "pat" 1 0
   candidate [2]: "pa" 0 1
input [2]: "ŋa" 2
   candidate [1]: "ŋa" 0 0
   candidate [2]: "a" 0 2
"""
PAIRS = """pairs: size = 4
pairs [1]:
    string1 = "ŋa"
    string2 = "ŋa"
    weight = 2
"pat" "pa" 1 "pat" "pat" 2 "pat" "pat" 1
"""


def praat(kind, body):
    return f'File type = "ooTextFile"\nObject class = "{kind}"\n\n{body}'


@pytest.fixture
def write(tmp_path):
    def write(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


@pytest.fixture(params=["csv", "tabs", "semicolons", "xlsx"])
def saved(request, write, tmp_path):
    def saved(text):
        if request.param != "xlsx":
            separator = {"csv": ",", "tabs": "\t", "semicolons": ";"}[request.param]
            return write(text.replace(",", separator), "t.txt")
        book = openpyxl.Workbook()
        for line in text.splitlines():
            book.active.append([int(c) if c.isdigit() else c or None for c in line.split(",")])
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return saved


def assert_plain(tableaux):
    assert tableaux.constraints == ("NoCoda", "Max")
    assert (tableaux.inputs, tableaux.outputs) == (["pat", "ŋa"], ["pat", "pa", "ŋa", "a"])
    assert tableaux.outputs_by_tableau.sizes.tolist() == [2, 2]
    assert tableaux.counts.tolist() == [3, 1, 2, 0]
    assert tableaux.marks.tolist() == [[1, 0], [0, 1], [0, 0], [0, 2]]


def assert_hidden(tableaux):
    assert tableaux.constraints == ("Iamb", "Parse")
    assert (tableaux.outputs, tableaux.parses) == (["TA", "ta"], ["(TA)", "(T)A", "ta"])
    assert tableaux.rows_by_output.sizes.tolist() == [2, 1]
    assert tableaux.counts.tolist() == [1, 0]
    assert tableaux.marks.tolist() == [[1, 0], [0, 2], [0, 1]]


@pytest.mark.parametrize("layout", PLAIN)
def test_every_layout_gives_the_same_tableaux(layout, saved):
    assert_plain(read_tableaux(saved(PLAIN[layout])))


@pytest.mark.parametrize("layout", HIDDEN)
def test_every_layout_gives_the_same_hidden_structure(layout, saved):
    assert_hidden(read_tableaux(saved(HIDDEN[layout])))


def test_data_frames_are_read_like_files():
    for layout in ("maxent.ot", "blank cells"):
        assert_plain(read_tableaux(pd.read_csv(io.StringIO(PLAIN[layout]))))
    assert_plain(read_tableaux(pd.read_csv(io.StringIO(CSV), index_col=[0, 1])))
    assert_hidden(read_tableaux(pd.read_csv(io.StringIO(HIDDEN["Prickett"]))))


def test_a_data_frame_goes_straight_in_and_out():
    frame = pd.read_csv(io.StringIO(CSV))
    weights = maxent.fit(frame, Prior(sigma2=1)).to_frame()["weight"]
    predicted = maxent.predict(frame.drop(columns="Frequency"), weights)["predicted"]
    assert predicted[0] == pytest.approx(1 / (1 + math.exp(weights["NoCoda"] - weights["Max"])))


@pytest.mark.parametrize(
    "function",
    [
        *(maxent.probabilities, maxent.log_likelihood, maxent.gradient, maxent.predict),
        *(maxent.text_tableaux, maxent.latex_tableaux),
        lambda source, weights: (
            maxent.plot_fit(source, weights).axes[0].collections[0].get_offsets()
        ),
        lambda source, _: list(maxent.bounded_outputs(source)),
        lambda source, _: maxent.read_prior([["Constraint", "L1"], ["Max", 2]], source, Prior()),
        lambda source, _: maxent.read_order([{"input": "pat", "output": "pa"}], source),
    ],
)
def test_a_path_or_a_frame_goes_wherever_tableaux_do(function, write):
    path, weights = write(CSV), {"Max": 2, "NoCoda": 1}
    expected = str(function(read_tableaux(path), weights))
    assert str(function(path, weights)) == str(function(pd.read_csv(path), weights)) == expected


def test_a_large_sparse_table_is_kept_sparse(write, monkeypatch):
    monkeypatch.setattr(sheets, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(sheets, "_DENSE_CELLS", 1)
    marks = read_tableaux(write(CSV)).marks
    assert marks.toarray().tolist() == [[1, 0], [0, 1], [0, 0], [0, 2]]


@pytest.mark.parametrize(
    "rows",
    [
        "a,x,1,1\na,y,0,0\na,y,1,0\na,x,0,1\n",
        "a,x,1,1\n,y,0,0\na,y,1,0\n,x,0,1\n",
        "a,x,1,1\na,y,0,0\nb,x,1,0\nb,y,0,1\na,x,0,1\na,y,1,0\n",
    ],
)
def test_trials_that_share_an_input_stay_apart(rows, write):
    tableaux = read_tableaux(write("Input,Output,Frequency,C\n" + rows))
    assert set(tableaux.outputs_by_tableau.sizes) == {2}


def test_marks_that_are_all_negative_need_a_word_on_their_meaning(write):
    path = write("Input,Output,Frequency,C\na,x,1,-1\na,y,3,0\n")
    with pytest.raises(InputError, match="minus"):
        read_tableaux(path)
    assert read_tableaux(path, minus="violation").marks.tolist() == [[1], [0]]
    assert read_tableaux(path, minus="reward").marks.tolist() == [[-1], [0]]


def test_new_tableaux_need_no_frequencies(write):
    tableaux = read_tableaux(write("Input,Output,NoCoda\na,x,1\na,y,0\n"), known=["NoCoda"])
    assert (tableaux.marks.tolist(), tableaux.counts.tolist()) == ([[1], [0]], [0, 0])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (CSV.replace("1,0,1", "1,0,l"), "row 3, column 5: 'l' is not"),
        (CSV.replace("1,0,1", "-1,0,1"), "row 3, column 3: a frequency"),
        (CSV.replace("1,0,1", "1,nan,1"), "row 3, column 4"),
        (CSV.replace("1,0,1", "1,0,1,7"), "row 3, column 6: '7' is in a column that has no name"),
        (CSV.replace("pat,pa,1", "pat,,"), "row 3, column 2: this candidate has no name"),
        (CSV.replace("pat,pat", ",pat"), "row 2, column 1: the first candidate has no input"),
        (CSV.replace("Max", "NoCoda"), "row 1, column 5: column 4 is also called"),
        (CSV.replace("NoCoda", ""), "row 1, column 4: this constraint has no name"),
        (CSV.replace("Frequency", "Dep"), "row 1, column 3: 'Dep' could hold frequencies or marks"),
        (CSV + "ŋa,a,0,0,2\n", "row 6, column 2: 'a' is listed twice"),
        (CSV + "pat,pa,0,1,1\n", "row 6, column 1: 'pat' has other candidates further up"),
        (CSV.replace("pat,pa,", "Pat,pa,"), "row 3, column 1: 'Pat' follows 'pat'"),
        ("Block," + CSV.replace("\n", "\n1,"), "row 1, column 1: 'Block' is not Input"),
        (CSV + "ta\n", "row 6, column 1: 'ta' has no candidates"),
        (CSV.partition("\n")[2], "row 1: this is not the header"),
        (CSV.partition("\n")[0], "row 1: there are no candidates"),
        ("Input,Output,Frequency\na,b,1\n", "row 1: the header names no constraints"),
        (HIDDEN["hgR"].replace("(T)A,1", "(T)A,2"), "row 4, column 4: 'TA' has the frequency 2"),
        (HIDDEN["Prickett"].replace(",,,ta,0,1\n", ""), "row 6, column 4: 'ta' has no parses"),
        (CSV + ",Total,6\n", "row 6, column 2: 'Total' adds up"),
        (CSV + "SUM,all,6,1,3\n", "row 6, column 1: 'SUM' adds up"),
        (CSV + ",Total,,1,3\n", "row 6, column 2: 'Total' adds up"),
        (CSV.replace("ŋa,ŋa", "pat,total,4\nŋa,ŋa"), "row 4, column 2: 'total' adds up"),
        (CSV + ",,6\n", "row 6, column 2: this adds up"),
        (CSV + ",,6,1,3\n", "row 6, column 2: this adds up"),
        (CSV + ",,,2,1\n", "row 6, column 2: .* totals or weights"),
        (CSV.replace("pat,3", "pat,1.200"), "row 2, column 3: '1.200' is ambiguous"),
        ("UR,SR,n,A,B,H\na,x,1,1,1,3\na,y,0,0,1,1\na,z,0,2,0,4\n", "column 6: 'H' looks calc"),
        ("word,count,C\npa,2\npat,1,1\nTotal,3\n", "row 4, column 1: 'Total' adds up"),
        (CSV.replace("Max", "Max,eH").replace("3,1,0", "3,1,0,0.37"), "column 6: 'eH' looks calc"),
        ("UR,SR,n,A,B,Total\na,x,1,1,1,2\na,y,0,0,1,1\n", "column 6: 'Total' looks calculated"),
        (CSV.replace("Max", "Probability"), "column 5: 'Probability' and 'Frequency' could both"),
        (CSV.replace("3,1,0", "3,1,rare"), "row 2, column 5: .* the marks of 'Max'"),
        ("", "is empty"),
    ],
)
def test_a_malformed_table_gets_its_row_and_column(text, complaint, write):
    with pytest.raises(InputError, match=complaint):
        read_tableaux(write(text))


def test_words_and_constraints_may_be_named_like_calculations(write):
    text = "Input,Output,Frequency,H,Harmony\nsum,su,1,1,0\nsum,um,0,1,0\nsum,sum,1,0,1\n"
    tableaux = read_tableaux(write(text))
    assert (tableaux.constraints, tableaux.outputs) == (("H", "Harmony"), ["su", "um", "sum"])


CELLS = st.sampled_from(["", "", "0", "1", "2", "-1", "*", "a", "b", "1e400", "input", "p", "hr"])
HEADERS = st.sampled_from([text.partition("\n")[0] for text in [*PLAIN.values(), *HIDDEN.values()]])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(HEADERS, st.lists(st.lists(CELLS, max_size=6), max_size=6))
def test_any_table_is_fitted_or_refused(tmp_path_factory, header, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join([header, *map(",".join, rows)]))
    try:
        result = maxent.fit(read_tableaux(path), restarts=1)
    except InputError:
        return
    assert json.loads(maxent.fit_json(result))["converged"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_praat_files_in_either_order_or_as_a_collection(write, encoding):
    grammar = write(praat("OTGrammar 2", GRAMMAR), "g.OTGrammar", encoding)
    pairs = write(praat("PairDistribution", PAIRS), "p.txt", encoding)
    both = f'size = 2\nclass = "OTGrammar 2"\nname = "g"\n{GRAMMAR}"PairDistribution" "p"\n{PAIRS}'
    assert_plain(read_tableaux(grammar, pairs))
    assert_plain(read_tableaux(pairs, grammar))
    assert_plain(read_tableaux(write(praat("Collection", both), "both", encoding)))
    assert maxent.read_weights(grammar) == {"NoCoda": 102.5, "Max": -0.01}


def test_what_follows_a_praat_arrow_is_hidden(write):
    body = r"""0 2 "Iamb" 0 0 1 "Parse" 0 0 1 0 1 "ta" 3
    "TA \-> (TA)" 1 0 "ta \-> ta" 0 1 "TA → (T)A" 0 2"""
    pairs = write(praat("PairDistribution", '1 "ta" "TA" 1'), "p")
    assert_hidden(read_tableaux(write(praat("OTGrammar 2", body), "g"), pairs))


@pytest.mark.parametrize(
    ("grammar", "pairs", "complaint"),
    [
        (GRAMMAR, None, "Give its PairDistribution"),
        (GRAMMAR.replace('"pa" 0 1', '"pa" 0'), PAIRS, 'line 16: a number is needed, not "ŋa"'),
        (GRAMMAR[:-5], PAIRS, "the file ends"),
        (GRAMMAR, PAIRS.replace('"pa" 1', '"ta" 1'), "line 9: the grammar has no candidate 'ta'"),
    ],
)
def test_a_malformed_praat_file_gets_its_line(write, grammar, pairs, complaint):
    second = pairs and write(praat("PairDistribution", pairs), "p")
    with pytest.raises(InputError, match=complaint):
        read_tableaux(write(praat("OTGrammar 2", grammar), "g"), second)


@pytest.mark.parametrize(
    "text",
    [
        "Constraint,Mu,Sigma\nFaith,0,3\nNoCoda,5,2\n",
        "Constraint,Mu,Sigma,Remarks\nFaith,0,3,from the pilot\nNoCoda,5,2\n",
        "Constraint,Mu,Sigma²\nFaith,0,9\nNoCoda,5,4\n",
        "Pilot 3\nFaith\t0\t3\nNoCoda\t5\t2\n",
        "Faith\t0\t3\nnocoda\t5\t2\n",
        "Priors\nsigma2;constraint;mu\n9;Faith;\n4;NoCoda;5\n",
    ],
)
def test_priors_match_by_name_and_sigma_is_squared(text, write):
    mu, sigma2, _ = maxent.read_prior(write(text, "p.txt"), bait()).on(bait())
    assert (mu.tolist(), sigma2.tolist()) == ([5, 0], [4, 9])


def test_a_prior_may_use_short_names_and_leave_the_rest_to_another(write):
    tableaux = read_tableaux(write(PLAIN["OTSoft"]))
    prior = maxent.read_prior(write("Constraint,Lambda\nM,2\n"), tableaux, Prior(l1=0.5))
    assert prior.on(tableaux).l1.tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Constraint,Mu,Sigma\nFaith,0,3\n", "no row for 'NoCoda'"),
        ("Constraint,Mu,Sigma\nFiath,0,3\n", "row 2: no constraint.*Did you mean 'Faith'"),
        ("Constraint,Mu,Sigma\nFaith,0,3\nFaith,0,3\n", "row 3: 'Faith' is listed twice"),
        ("Constraint,Mu,Sigma\nFaith,0,0\n", "row 2, column 3: sigma must be above 0"),
        ("Constraint,Mu,Sigma\nFaith,0,-3\n", "row 2, column 3: sigma cannot be negative"),
        ("Constraint,Sigma,Sigma2\nFaith,1,1\n", "row 1, column 3"),
        ("Constraint,Mu,Spread\nFaith,1,1\n", "'Spread' is not part of a prior"),
        ("Faith,3\n", "row 1: without a header"),
    ],
)
def test_a_malformed_prior_gets_its_place(text, complaint, write):
    path = write(text, "prior.csv")
    with pytest.raises(InputError, match=r"prior\.csv.*" + complaint):
        maxent.read_prior(path, bait())


def test_marks_are_counted_from_words_beside_the_tables_own(write):
    table = write("Input,Output,Frequency,Mine\nbad,bat,9,0\nbad,bad,1,3\nbad,ba,0,0\n")
    constraints = write("NoCoda: *C]σ\n\nIdent(voice)\nMax\nOpen\t+V]σ\n", "c.txt")
    tableaux = read_tableaux(table, constraints=constraints)
    assert tableaux.constraints == ("Mine", "NoCoda", "Ident(voice)", "Max", "Open")
    assert tableaux.marks.tolist() == [[0, 1, 1, 0, 0], [3, 1, 0, 0, 0], [0, 0, 0, 1, -1]]


def test_a_word_list_is_one_tableau(write):
    tableaux = read_tableaux(write("word,count\npa,8\npat,2\n"), constraints=["*C]σ"])
    assert maxent.fit(tableaux).weights == pytest.approx([math.log(4)])


def test_faults_in_words_and_notation_get_their_place(write):
    table = write("Input,Output,Frequency\ncat,pat,1\ncat,p@t,0\n")
    with pytest.raises(InputError, match="row 3, column 2"):
        read_tableaux(table, constraints=["*C]σ"])
    with pytest.raises(InputError, match="line 2: Cannot read"):
        read_tableaux(table, constraints=write("*C]σ\n*[+vioce]\n", "c.txt"))
    assert np.array_equal(maxent.tableaux_from_words({"?": {"at": 1}}, ["*C]σ"]).marks, [[1]])


def test_a_colon_is_a_length_mark_or_ends_a_name_but_is_never_guessed(write):
    table = write("Input,Output,Frequency\nx,paːt,1\nx,pat,0\n")
    listed = write("Long\t*V: C\n*V:C\nOther: *V: C\n*V: *V\n", "c.txt")
    tableaux = read_tableaux(table, constraints=listed)
    assert tableaux.constraints == ("Long", "*V:C", "Other", "*V")
    assert tableaux.marks.tolist() == [[1, 1, 1, 1], [0, 0, 0, 1]]
    with pytest.raises(InputError, match="line 1: the colon could"):
        read_tableaux(table, constraints=write("*V: C\n", "c.txt"))


def test_an_experiment_is_simulated_on_a_data_frame_without_frequencies():
    frame = pd.DataFrame({"Input": "pat", "Output": ["pat", "pa"], "NoCoda": [1, 0]})
    runs = maxent.simulate(frame, {"NoCoda": 1.0}, runs=1, responses=100_000)
    assert runs["weight"][0] == pytest.approx(1, abs=0.05)


def test_a_fit_says_when_its_frequencies_may_be_proportions(write):
    assert "proportions" not in str(maxent.fit(write(CSV)))
    assert "proportions" in str(maxent.fit(write(CSV.replace("3,1,0", "0.75,1,0"))))


@pytest.mark.parametrize(
    "text",
    [
        "NoCoda,*C]σ\nMax\n",
        "My constraints\nConstraint,Notes,Name\n*C]σ,,NoCoda\nMax,no deletion\n",
    ],
)
def test_constraints_may_be_listed_in_a_table(text, write):
    table = write("Input,Output,Frequency\npat,pat,1\npat,pa,0\n")
    tableaux = read_tableaux(table, constraints=write(text, "c.csv"))
    assert (tableaux.constraints, tableaux.marks.tolist()) == (("NoCoda", "Max"), [[1, 0], [0, 1]])


def test_the_letters_of_a_printed_tableau_are_not_read_as_segments(write):
    table = write("Input,Output,Frequency\npat,a. pat,1\npat,b. pa,0\n")
    with pytest.raises(InputError, match=r"row 2, column 2: the a\. and b\."):
        read_tableaux(table, constraints=["*C]σ"])


def test_weights_and_priors_may_name_a_constraint_that_was_left_out(write):
    smaller = bait().without("Faith")
    prior = maxent.read_prior(write("Faith,0,3\nNoCoda,5,2\n"), smaller)
    assert prior.on(smaller).mu.tolist() == [5]
    chances = maxent.probabilities(smaller, {"NoCoda": math.log(3), "Faith": 9})
    assert chances == pytest.approx([0.25, 0.75])
    with pytest.raises(InputError, match="Max"):
        maxent.probabilities(smaller, {"NoCoda": 1, "Max": 9})


def test_a_constraint_that_was_left_out_keeps_its_short_name(write):
    smaller = read_tableaux(write(PLAIN["OTSoft"])).without("m")
    assert smaller.per_constraint({"nc": 1, "M": 9, "max": 9}, "weights", None).tolist() == [1]
    with pytest.raises(InputError, match="no constraint is called 'M'"):
        smaller.without("M")


def test_an_empty_candidate_and_sampas_stress_are_candidates(write):
    text = '\t\t\tTrochee\tMax\npata\t"pa.ta\t9\n\tpa."ta\t1\t1\n\t\t2\t\t4\n'
    tableaux = read_tableaux(write(text, "t.txt"))
    assert (tableaux.outputs, tableaux.counts.tolist()) == (['"pa.ta', 'pa."ta', "∅"], [9, 1, 2])


@pytest.mark.parametrize(
    ("strategy", "weights"),
    [
        ("MaximumEntropy", [2, -1]),
        ("ExponentialMaximumEntropy", [math.e**2, 1 / math.e]),
        ("LinearOT", [2, 0]),
        ("PositiveHG", [2, 1]),
    ],
)
def test_praats_weights_follow_its_decision_strategy(write, strategy, weights):
    body = f'<{strategy}> 0 2 "A" 2 2 1 "B" -1 -1 1 0 1 "i" 2 "x" 1 0 "y" 0 1'
    grammar = write(f'"ooTextFile"\n"OTGrammar 2"\n{body}', "g")
    pairs = write('"ooTextFile"\n"PairDistribution"\n2 "i" "x" 1/4 "i" "y" 3/4', "p")
    assert list(maxent.read_weights(grammar).values()) == pytest.approx(weights)
    assert read_tableaux(grammar, pairs).counts.tolist() == [0.25, 0.75]


def test_penalties_written_as_negative_weights_are_refused(write):
    with pytest.raises(InputError, match="drop their minus signs"):
        maxent.read_weights(write("constraint,weight\nNoCoda,-1.1\nMax,0\n"))


def test_a_prior_with_no_header_says_how_it_was_read(write, caplog):
    maxent.read_prior(write("Faith,0,3\nNoCoda,5,2\n"), bait())
    assert "taken as σ" in caplog.text


def test_candidates_are_read_together(write):
    data = {"x": {"k͈a": 1, "ka": 0}}
    assert maxent.tableaux_from_words(data, ["*k͈"]).marks.tolist() == [[1], [0]]
    with pytest.raises(InputError, match="2 of 3 words cannot be read"):
        read_tableaux(write("word,count\np@,1\npa,1\nt%,1\n"), constraints=["*C]σ"])


@pytest.mark.parametrize(
    ("name", "values", "is_refused"),
    [
        ("Zeile", [3, 4, 0, 1, 2, 5], True),
        ("No.", [1, 2, 3, 1, 2, 3], True),
        ("ID", [101, 102, 103, 201, 202, 203], True),
        ("ID", [0, 1, 2, 0, 1, 1], False),
        ("Align", [1, 2, 3, 1, 2, 3], False),
    ],
)
def test_row_numbers_are_no_constraint(name, values, is_refused):
    table = {"Input": [*"aaabbb"], "Output": [*"xyzxyz"], "Frequency": [1] * 6, name: values}
    if is_refused:
        with pytest.raises(InputError, match="numbers the rows"):
            read_tableaux(table)
    else:
        assert read_tableaux(table).marks.ravel().tolist() == values


def test_the_rows_of_a_tableau_may_be_scattered(write):
    tableaux = read_tableaux(
        write("Input,Output,n,A\npat,pa,1,0\nka,ka,2,1\npat,pat,3,2\nka,a,4,3")
    )
    assert (tableaux.inputs, tableaux.outputs) == (["pat", "ka"], ["pa", "pat", "ka", "a"])
    assert (tableaux.counts.tolist(), tableaux.marks.ravel().tolist()) == (
        [1, 3, 2, 4],
        [0, 2, 1, 3],
    )


@pytest.mark.parametrize(
    "text",
    [
        "Item,Speaker,Input,Output,n,A\nx,1,pat,pa,1,0\nx,2,pat,pa,2,0\nx,1,pat,a,3,1\nx,2,pat,a,4,1",
        "Input,Output,n,A,Lemma,Participant\npat,pa,1,0,x,1\n,a,3,1\n,pa,2,0,,2\n,a,4,1",
    ],
)
def test_items_and_speakers_label_their_tableaux(write, text):
    tableaux = read_tableaux(write(text))
    assert (tableaux.inputs, tableaux.items) == (["pat", "pat"], ["x", "x"])
    assert (tableaux.speakers, tableaux.constraints) == (["1", "2"], ("A",))
    assert tableaux.counts.tolist() == [1, 3, 2, 4]


def test_a_constraint_may_be_called_subject(write):
    tableaux = read_tableaux(write("Item,Output,n,Subject\npat,pa,1,0\npat,a,3,*"))
    assert (tableaux.inputs, tableaux.constraints, tableaux.items) == (["pat"], ("Subject",), None)
