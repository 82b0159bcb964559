import itertools
import random
import subprocess
import sys
import textwrap
from xml.etree import ElementTree

import networkx as nx
import pytest
from click.testing import CliRunner
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.path import Path as Outline
from support.random_trees import random_candidate, random_tree, rich_tree, rich_word
from support.tex import compiled
from wcwidth import wcswidth

from breeder.cli import main
from phonology import (
    IPA,
    Chart,
    Drawing,
    Hierarchy,
    InputError,
    Level,
    Tree,
    footings,
    from_graphml,
    from_json,
    marks,
    parse,
    read_word,
)
from phonology.drawing.labels import moras
from phonology.features import tone
from phonology.features.ipa import DIACRITICS, RARE
from phonology.latex import escape

ODD_NAMES = ["a<b>&c", r"$\x$%_", "Жёст"]
ODD = Chart(
    {
        "k&": dict.fromkeys(ODD_NAMES, "+") | {"syll": "-"},
        "a": dict.fromkeys(ODD_NAMES, "-") | {"syll": "+"},
    }
)
EVERY_SYMBOL = [*IPA.table, *filter(IPA.symbol, ("t" + mark for mark in DIACRITICS))]
EVERY_SYMBOL = [symbol for symbol in EVERY_SYMBOL if len(IPA.split(symbol)) == 1] + [
    "ᵐb",
    "ᵑɡ",
    "ᶮɟ",
    "ɔ̃",
]
EVERY_MARK = [
    *RARE,
    *(tone.with_tone("ɔ̃ː", mark) for mark in tone.MARKS),
    "a˨˩˦",
    "ọ́ŋ̩̀ĩ́",
    "σ́σ̆μφ Δ√∅",
]
RNG = random.Random(0)
RICH_TREES = [rich_tree(RNG, faithful=0.4) for _ in range(60)]
RICH_WORDS = [read_word(random_candidate(RNG, RNG.randint(2, 9))) for _ in range(30)]


def trees(count, seed=0, **options):
    rng = random.Random(seed)
    return [random_tree(rng, **options) for _ in range(count)]


def texts(svg):
    return [e.text for e in ElementTree.fromstring(svg) if e.tag.endswith("text")]


def test_terminal_shows_anchors_heads_gaps_variables_and_tier():
    assert Drawing("+#ˈ[σ[αnas]…[nucleus -αnas]]σ on tier [+son]", False).text().splitlines() == [
        "    L +PrWd",
        "        │",
        "        ┃",
        "     L ˈσ R",
        "   ┌────┴─────┐",
        "   │          ┃",
        " Root   …   Root    on tier",
        "   │          │        │",
        "[αnas]     [−αnas]  [+son]",
    ]


def test_trees_side_by_side_share_their_tiers():
    lines = Drawing(["*[+nas]", "*[+nas]]σ"], ["flat", "deep"]).text().splitlines()
    assert [line.count("Root") for line in lines if "Root" in line] == [2]
    assert lines[-1].split() == ["flat", "deep"]


@pytest.mark.parametrize(
    ("item", "picture"),
    [
        (
            "(ˈpa.tːǎ)ki",
            """
                      PrWd
               ┌────────┴─────────┐
               ┃                  │
              Ft                  │
               ├──────────┐       │
               ┃          │       │
              ˈσ          σ       σ
            ┌──┼──┐   ┌───┤    ┌──┤
            │  ┃  │   │   ┃    │  ┃
            │  μ  μ   │   μ    │  μ
            │  │  └───┤   │    │  │
            p  a     tː   a    k  i
                         ┌┴─┐
                         L  H
            """,
        ),
        (
            "pat+a → pad",
            """
                                  PrWd
                                    │
                                    σ
                                ┌───┼───┐
                                │   ┃   │
                                │   μ   μ
                                │   │   │
            /p₁ a₂ t₃ + a₄/ →  p₁  a₂  d₃
            """,
        ),
        (
            "*(σ{unstressed heavy} …)",
            """
             *PrWd
               │
            L Ft
               │
               σ̆
              ┌┴─┐
              μ  μ
            """,
        ),
        (
            "*N+H",
            """
                            *PrWd
                     ┌────────┴─────────┐
            [  …   Root    ]Morph  [  Root  …  ]Morph
                     │                  │
                  ⎡−syll⎤               │
                  ⎣+nas ⎦               │
                                        H
            """,
        ),
        (
            "Max-V",
            """
                      *PrWd
                        │
            /Root/   →  ∅
               │
            [+syll]
            """,
        ),
        (
            "Ident(voice){onset}",
            """
                         *PrWd
                           │
            /Root/  →    Root{onset}
                           │
                          Lar
                           │
                       [Δvoice]
            """,
        ),
    ],
)
def test_terminal_shows_feet_moras_tones_morphemes_and_inputs(item, picture):
    drawing = Drawing(item if item[0] in "*MI" else read_word(item), False)
    assert drawing.text() == textwrap.dedent(picture).strip("\n").rstrip()


@pytest.mark.parametrize("codas", ["all", "sonorant", "none"])
def test_the_moras_that_are_drawn_are_those_that_count(codas):
    rng, chart = random.Random(1), IPA.with_hierarchy(Hierarchy(moraic_codas=codas))
    weights = [parse("*σ{heavy}", chart), parse("*σ{superheavy}", chart)]
    for _ in range(100):
        word = read_word(rich_word(rng, rng.randint(1, 10)), chart)
        drawn = [sum(each) for each in moras(word, chart)]
        assert [sum(n >= least for n in drawn) for least in (2, 3)] == [
            marks(tree, word) for tree in weights
        ], word.text


def test_a_word_is_drawn_with_the_feet_that_it_was_given():
    drawing = Drawing(footings(read_word("pa.ˈta.ki")))
    assert drawing.captions == ["pa(ˈta)ki", "pa(ˈta.ki)", "(pa.ˈta)ki"]
    assert texts(drawing.svg()).count("Ft") == 3


def test_no_part_of_a_tree_goes_undrawn():
    for tree in RICH_TREES:
        whole = Drawing(tree, False).text()
        for node, data in list(tree.nodes(data=True)):
            for key in {"properties", "skip", "left", "right", "per_pair"} & data.keys():
                smaller = tree.copy()
                del smaller.nodes[node][key]
                is_idle = data[key] == "kept" or (data["label"] == "Morph" and key != "properties")
                assert is_idle or Drawing(smaller, False).text() != whole, (tree, smaller)


def test_a_further_level_is_drawn_on_its_own_tier():
    phrase = Level("Phrase", "φ", "phi", "|", ("PrWd",))
    chart = IPA.with_hierarchy(Hierarchy((phrase, *Hierarchy().levels)))
    drawing = Drawing([read_word("(ˈpa)#ta", chart), "*[ω σ ]ω"], False, chart=chart)
    rows = [line.split() for line in drawing.text().splitlines() if "P" in line]
    assert rows == [["Phrase", "*Phrase"], ["PrWd", "PrWd", "L", "PrWd", "R"]]
    assert from_graphml(Drawing(drawing.trees[1]).graphml()) == drawing.trees[1]


def test_diacritics_take_no_column():
    *_, joints, _, segments = Drawing(read_word("t̪͡s̪n̥a"), False).text().splitlines()
    assert wcswidth(segments[: segments.index("a")]) == joints.index("┐")


@pytest.mark.parametrize("segment", ["pʰ", "aː", "ãː", "n̩", "kʷʼ", "t͡ʃ", "ɡ"])
def test_whole_segments_are_drawn_as_symbols(segment):
    drawn = texts(Drawing(Tree.from_word(segment), False).svg())[-1]
    assert read_word(drawn).segments == read_word(segment).segments


def test_a_word_keeps_the_symbols_it_was_typed_with():
    assert texts(Drawing(read_word("bɜ"), False).svg()) == ["PrWd", "σ", "b", "ɜ"]
    assert "+voice" in texts(Drawing(read_word("bɜd"), expand=True).svg())


def test_a_class_is_not_mistaken_for_an_underspecified_segment():
    chart = Chart({"a": {"syll": "+"}, "i": {"syll": "+", "high": "+"}})
    assert texts(Drawing("*[+syll] i", False, chart=chart).svg())[1:] == ["Root", "[+syll]", "i"]


def test_every_medium_shows_every_feature():
    for tree in trees(60, variables=0.6):
        drawing = Drawing(tree, False)
        names = [label for _, label in tree.nodes(data="label") if label not in ("Syll", "Tier")]
        for picture in (drawing.text(), " ".join(texts(drawing.svg())), drawing.forest()):
            for name in set(names):
                assert picture.count(name) >= names.count(name), (tree, name)


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
@pytest.mark.parametrize("size", [None, (3, 2)])
def test_nothing_overlaps_or_is_missing_in_matplotlib(size):
    words = [read_word(" ".join(EVERY_SYMBOL[at : at + 50])) for at in range(0, 200, 50)]
    groups = [*([word] for word in words[: 1 if size else 4]), trees(4, 1, variables=1)]
    for group in groups + [RICH_TREES[:10], RICH_TREES[10:20], RICH_WORDS[:8]] * (not size):
        axes = Drawing(group, bool(len(group) - 1)).plot(size and Figure(size, 900).subplots())
        axes.figure.set_dpi(900 if size else 100)
        FigureCanvasAgg(axes.figure).draw()
        boxes = [text.get_window_extent() for text in axes.texts]
        slack = min(box.height for box in boxes) / 5
        boxes = [box.padded(-min(slack, box.width / 3)) for box in boxes]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
        assert all(axes.bbox.contains(*p) for box in boxes for p in box.get_points())
        for stroke in (s for lines in axes.collections for s in lines.get_segments()):
            line = Outline(axes.transData.transform(stroke))
            assert not any(line.intersects_bbox(box, filled=False) for box in boxes)


def test_users_text_stays_text():
    caption = r"</svg><script> $\frac$ & \input{x}"
    drawing = Drawing(read_word("k& a", ODD), caption, chart=ODD, expand=True)
    axes = drawing.plot()
    FigureCanvasAgg(axes.figure).draw()
    for shown in (texts(drawing.svg()), [text.get_text() for text in axes.texts]):
        assert {"k&", "+Жёст"} <= set(shown)
        assert caption in " ".join(shown)
    assert r"\input" not in drawing.forest()


def test_latex_has_a_command_for_all_of_ipa():
    assert [symbol for symbol in EVERY_SYMBOL + EVERY_MARK if "U+" in escape(symbol)] == []


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles(engine, tmp_path):
    items = [*trees(2, 4, width=2, variables=1), "Max", Tree.from_word("k& a", ODD)]
    captions = [" ".join(EVERY_SYMBOL), "[x]\n*y", "".join(map(chr, range(32, 127))), "Жёст 音 -̃"]
    items += [*RICH_TREES[:3], read_word("(ˈpaː.tːǎ)+ki˥˩"), "*[V +back H]"]
    captions += ["", "", "", " ".join(EVERY_MARK), ""]
    compiled(Drawing(items, captions).tex(), tmp_path, engine)


def test_a_tree_shows_itself_in_a_notebook_without_matplotlib():
    code = "import phonology, sys; print(phonology.parse('*C')._repr_svg_(), *sys.modules)"
    shown = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert "currentColor" in shown and "matplotlib" not in shown
    broken = parse("*C")
    broken.add_node("stray")
    assert broken._repr_svg_() is None


def test_json_and_graphml_read_back():
    for tree in [
        *trees(20),
        *RICH_TREES[:30],
        Tree.from_word("(ˈpǎ)+ta"),
        Tree.from_word("k& a", ODD),
    ]:
        drawing = Drawing(tree)
        assert from_json(drawing.json()) == tree == from_graphml(drawing.graphml())
        assert nx.is_arborescence(nx.parse_graphml(drawing.graphml()))


@pytest.mark.parametrize("text", ["", "[]", "{}", "<a/>", '{"nodes": [], "edges": []}'])
@pytest.mark.parametrize("read", [from_json, from_graphml])
def test_other_text_is_not_a_tree(read, text):
    with pytest.raises(InputError, match="as a tree"):
        read(text)


def test_a_later_format_is_refused():
    with pytest.raises(InputError, match="format 3"):
        from_json(Drawing("*C").json().replace('"version": 2', '"version": 3'))


@pytest.mark.parametrize(
    ("name", "start"), [("a.PDF", b"%PDF"), ("a.png", b"\x89PNG"), ("a.svg", b"<svg")]
)
def test_command_writes_the_same_file_every_time(name, start, tmp_path):
    contents = set()
    for _ in range(2):
        result = CliRunner().invoke(main, ["draw", "*C]σ", "*V", "--out", str(tmp_path / name)])
        assert (result.exit_code, result.output) == (0, "")
        contents.add((tmp_path / name).read_bytes())
    assert [content[: len(start)] for content in contents] == [start]


def test_command_draws_words_on_a_users_chart(tmp_path):
    (tmp_path / "chart.csv").write_text("segment,syll,ATR\nNG,-,0\nAA,+,-\n")
    arguments = ["draw", "NG AA", "--word", "--expand", "--features", str(tmp_path / "chart.csv")]
    output = CliRunner().invoke(main, arguments).output
    assert "NG" in output and "−ATR" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["*[+voce]"], "voice"),
        (["*C", "--out", "tree.gif"], "must end in"),
        (["*C", "--out", "missing/tree.png"], "missing/tree.png"),
        (["*C", "*V", "--format", "graphml"], "one tree"),
        (["*C", "*V", "--caption", "one"], "caption for each"),
    ],
)
def test_command_explains_bad_input(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["draw", *arguments])
    assert result.exit_code == 2 and message in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["tree.png", "tree.svg"])
def test_a_missing_folder_is_named(name, tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        Drawing("*C]σ").save(tmp_path / "absent" / name)
