"""Any text, IPA included, as LaTeX that every engine compiles with the `tipa` package."""

import re
import unicodedata

PREAMBLE = r"""\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{tipa}"""


def _commands(pairs: str, template: str) -> dict[str, str]:
    return {pair[0]: template.replace("@", pair[1:]) for pair in pairs.split()}


_LETTERS = (
    _commands(
        """ɐturna ɑscripta ɒturnscripta ɓhtb ʙscb βbeta ɕctc ɗhtd ɖrtaild əschwa ɘreve ɚrhookschwa
        ɛepsilon ɜrevepsilon ɝrhookrevepsilon ɞcloserevepsilon ɟbardotlessj ʄhtbardotlessj ɡscriptg
        ɠhtg ɢscg ʛhtscg ɣgamma ɤramshorns ħcrh ɦhth ɧhtheng ɥturnh ʜsch ɨbari ɪsci ʝctj ɫltilde
        ɬbeltl ɭrtaill ɮlyoghlig ʟscl ɱltailm ɯturnm ɰturnmrleg ɲltailn ɳrtailn ɴscn ɔopeno ɵbaro
        ɶscoelig ɸphi ɹturnr ɺturnlonglegr ɻturnrrtail ɽrtailr ɾfishhookr ʀscr ʁinvscr ʂrtails ʃesh
        ʈrtailt θtheta ʉbaru ʊupsilon ʋscriptv ʌturnv ʍturnw χchi ʎturny ʏscy ʐrtailz ʑctz ʒyogh
        ʔglotstop ʕrevglotstop ʡbarglotstop ʢbarrevglotstop ʘbullseye ǀpipe ǁdoublepipe
        ǂdoublebarpipe ʦtslig ʧteshlig ʣdzlig ʤdyoghlig ˈprimstress ˌsecstress ːlengthmark
        ˑhalflength ˞rhoticity \\backslash ~asciitilde ^asciicircum <less >greater |bar
        …ellipsis –endash —emdash ×times""",
        r"\text@{}",
    )
    | _commands("æae œoe øo ßss łl ıi", r"\@{}")
    | _commands("ŋN ðD", r"\textipa{@}")
    | _commands("ʰh ʲj ʷw ⁿn ˡl", r"\textsuperscript{@}")
    | _commands("ʱhth ˠgamma ˤrevglotstop ˁrevglotstop ˀglotstop", r"\textsuperscript{\text@}")
    | _commands("₁1 ₂2 ₃3", r"\textsubscript{@}")
    | _commands(
        "αalpha γgamma δdelta εvarepsilon ζzeta ηeta σsigma ωomega ∅emptyset ≠neq →rightarrow",
        r"$\@$",
    )
    | {letter: "\\" + letter for letter in "#$%&_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*-`'!?,"}  # neither options nor ligatures
    | {"−": "$-$", "+": "$+$", "ʼ": "{'}", "’": "{'}", "‘": "{`}", '"': r"\texttt{\char34}"}
)
_ACCENTS = _commands(
    """\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308" \u030ar \u030bH \u030cv
    \u0327c \u030dtextvbaraccent \u0311textroundcap \u0318textadvancing \u0319textretracting
    \u031ctextsublhalfring \u031dtextraising \u031etextlowering \u031ftextsubplus \u0320textsubbar
    \u0323d \u0324textsubumlaut \u0325textsubring \u0329textsyllabic \u032atextsubbridge
    \u032ctextsubwedge \u032ftextsubarch \u0330textsubtilde \u0334textsuperimposetilde
    \u0339textsubrhalfring \u033atextinvsubbridge \u033btextsubsquare""",
    "\\@",
)
_LETTER = ".[\u0300-\u035b]*"
_CLUSTER = re.compile(f"({_LETTER})(?:[\u0361\u035c]({_LETTER}))?", re.DOTALL)


def escape(text: str) -> str:
    r"""LaTeX that prints the text and does nothing else.

    A character with no command is left to the font in XeLaTeX and LuaLaTeX. pdfLaTeX prints its
    code point.

    >>> print(escape("t͡ʃ 50%"))
    \texttoptiebar{t\textesh{}} 50\%
    """
    return "".join(
        rf"\texttoptiebar{{{_letter(first)}{_letter(second)}}}" if second else _letter(first)
        for first, second in _CLUSTER.findall(unicodedata.normalize("NFD", text))
    )


def _letter(cluster: str) -> str:
    if (composed := unicodedata.normalize("NFC", cluster)) in _LETTERS:
        return _LETTERS[composed]
    base, marks = cluster[0], cluster[1:]
    if base.isspace() or unicodedata.category(base) == "Cc":
        return " "
    code = _LETTERS.get(base) or (base if base.isascii() else _unlisted(base))
    for mark in marks:
        if mark in _ACCENTS:
            code = f"{_ACCENTS[mark]}{{{code}}}"
        else:
            code += r"\textcorner{}" if mark == "\u031a" else _unlisted(mark)
    return code


def _unlisted(character: str) -> str:
    code = f"{ord(character):04X}"
    return rf'{{\ifdefined\Umathcode\char"{code}\relax\else\textsuperscript{{U+{code}}}\fi}}'
