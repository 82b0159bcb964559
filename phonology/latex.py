"""Any text, IPA included, as LaTeX that every engine compiles with the `tipa` package."""

import re
import unicodedata
from functools import lru_cache

from phonology.features import tone

_FONTS = r"""\usepackage{iftex}
\ifPDFTeX\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}\fi
\IfFileExists{tipa.sty}{\usepackage[tone]{tipa}}
  {\PackageWarning{tipa}{Install tipa to see IPA letters, and not their code points}}"""
_WIDER_FONT = r"""
\ifPDFTeX\else\IfFileExists{fontspec.sty}{
  \usepackage{fontspec}\IfFontExistsTF{DejaVu Serif}{\setmainfont{DejaVu Serif}[Scale=0.85]}{}
}{}\fi"""
# What tipa's commands for accents come down to without it.
_PLAIN_FORMS = {
    r"\ipabar": "[5]{#1}",
    r"\textbottomtiebar": "[1]{#1}",
    r"\texttoptiebar": "[1]{#1}",
    r"\textipa": "[1]{#1}",
    r"\tipaupperaccent": r"[3][]{\accent#2 #3}",
    r"\tipaLoweraccent": "[3][]{#3}",
    r"\tipaloweraccent": "[3][]{#3}",
}


def _commands(pairs: str, template: str) -> dict[str, str]:
    return {pair[0]: template.replace("@", pair[1:]) for pair in pairs.split()}


_MATHEMATICAL = _commands(
    """αalpha γgamma δdelta εvarepsilon ζzeta ηeta ιiota κkappa λlambda μmu πpi ρrho σsigma τtau
    υupsilon φvarphi ψpsi ωomega ΔDelta ΣSigma ΦPhi ΩOmega ∅emptyset ≠neq →rightarrow √surd
    ⟨langle ⟩rangle ±pm ≤leq ≥geq ≈approx ←leftarrow ∞infty""",
    "\\@",
)
_MATHEMATICAL_ACCENTS = {"\u0301": r"\acute", "\u0300": r"\grave", "\u0306": r"\breve"}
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
        ᶑhtrtaild ȶctt ȡctd ȵctn ɿlhtlongi ʅvibyi ʨtctclig ʥdctzlig ꜜdownstep ꜛupstep ↗globrise
        ↘globfall ‖doublevertline …ellipsis –endash —emdash ×times ·periodcentered •bullet""",
        r"\text@{}",
    )
    | _commands("æae œoe øo ßss łl ıi", r"\@{}")
    | {"ⱱ": r"\u{v}"}  # tipa predates the letter, so the flap has its older symbol
    | {"ᵻ": r"\ipabar{\textsci}{.5ex}{1.1}{}{}"}
    | {"ᵿ": r"\ipabar{\textupsilon}{.5ex}{1.1}{}{}"}
    | {"ˁ": r"\textsuperscript{\textrevglotstop}", "˭": r"\textsuperscript{=}"}
    | {"ˀ": r"\textsuperscript{\textglotstop}", "ǃ": "{!}", "‿": r"\textbottomtiebar{\ \ }"}
    | _commands("˔raising ˕lowering ˖subplus ˗subbar", r"\text@{\ }")
    | {letter: f"${command}$" for letter, command in _MATHEMATICAL.items()}
    | {"ȴ": r"\textsubplus{\textturny}"}  # nor has it this one, which is an advanced palatal
    | {letter: "\\" + letter for letter in "#$%&_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*-`'!?,"}  # neither options nor ligatures
    | {"−": "$-$", "+": "$+$", "ʼ": "{'}", "’": "{'}", "‘": "{`}", '"': r"\texttt{\char34}"}
)
_IN_TIPA = {"ŋ": "N", "ð": "D"}  # letters with no command, whose accents must share their font
_ACCENTS = _commands(
    """\u0300` \u0301' \u0302^ \u0303~ \u0304= \u0306u \u0307. \u0308" \u030ar \u030bH \u030cv
    \u0327c \u030dtextvbaraccent \u0311textroundcap \u0318textadvancing \u0319textretracting
    \u031ctextsublhalfring \u031dtextraising \u031etextlowering \u031ftextsubplus \u0320textsubbar
    \u0323d \u0324textsubumlaut \u0325textsubring \u0329textsyllabic \u032atextsubbridge
    \u032ctextsubwedge \u032ftextsubarch \u0330textsubtilde \u0334textsuperimposetilde
    \u0339textsubrhalfring \u033atextinvsubbridge \u033btextsubsquare
    \u030ftextdoublegrave \u033ctextseagull \u033dtextovercross \u0351textsublhalfring
    \u0357textsubrhalfring \u0347tipaLoweraccent[.2ex]{\\tiny=}
    \u0348tipaLoweraccent[.2ex]{\\tiny$\\Vert$} \u0349tipaloweraccent[.2ex]{94}
    \u034dtipaLoweraccent[.2ex]{\\tiny$\\leftrightarrow$}
    \u1dc4texthighrise \u1dc5textlowrise \u1dc8textrisefall \u1dc9textfallrise""",
    "\\@",
)
_STACKED = "\u0300\u0301\u0302\u0303\u0308\u030b\u030a\u030c\u0306\u0304"  # by slot in tipa's font
_UNRELEASED = "\u031a"
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}
_LETTER = f"(?:[{tone.TONE_LETTERS}]+|.[\u0300-\u035b\u1dc4-\u1dc9]*)"
_CLUSTER = re.compile(f"({_LETTER})(?:[\u0361\u035c\u200d]({_LETTER}))?", re.DOTALL)


def whole_document(title: str, body: str) -> str:
    """Some LaTeX on ordinary pages, under a title in plain text."""
    if title:
        body = f"{{\\Large\\bfseries {escape(title)}\\par}}\n\n{body}"
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}\usepackage{graphicx}",
        preamble(body),
        r"\IfFileExists{forest.sty}{\usepackage{forest}}{}" if "{forest}" in body else "",
        r"\setlength\parindent{0pt}\setlength\parskip{\medskipamount}",
        r"\begin{document}\raggedright",
        body,
        r"\end{document}",
    ]
    return "\n".join(filter(None, lines)) + "\n"


def preamble(body: str) -> str:
    """The packages for a document with escaped text, which compiles even where tipa is missing.

    Other alphabets call for another font.
    """
    lines = [_FONTS + _WIDER_FONT if r"\iffontchar" in body else _FONTS]
    plain = {code.removesuffix("{}"): f"{{{_unlisted(x)}}}" for x, code in _LETTERS.items()}
    plain |= {code: f"[1]{{#1{_unlisted(mark)}}}" for mark, code in _ACCENTS.items()}
    plain |= _PLAIN_FORMS | {r"\textcorner": f"{{{_unlisted(_UNRELEASED)}}}"}
    used = sorted(set(re.findall(r"\\(?:text|tipa|ipa)[a-zA-Z]+", body)) & plain.keys())
    lines += [rf"\providecommand{command}{plain[command]}" for command in used]
    return "\n".join(lines)


def fitted(box: str) -> str:
    """A paragraph of one box, which shrinks to the line if it is wider and graphicx is loaded."""
    return (
        r"\noindent{\providecommand\resizebox[3]{#3}%"
        "\n"
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        f"\n{box}}}}}\\par"
    )


@lru_cache(maxsize=4096)  # Every tableau repeats the names of the constraints.
def escape(text: str) -> str:
    r"""LaTeX that prints the text and does nothing else.

    A character with no command is left to the font in XeLaTeX and LuaLaTeX. Where the font lacks
    it, and in pdfLaTeX, its code point is printed.

    >>> print(escape("t͡ʃ 50%"))
    \texttoptiebar{t\textesh{}} 50\%
    """
    return "".join(
        rf"\texttoptiebar{{{_letter(first)}{_letter(second)}}}" if second else _letter(first)
        for first, second in _CLUSTER.findall(unicodedata.normalize("NFD", text))
    )


@lru_cache(maxsize=4096)
def _letter(cluster: str) -> str:
    if (composed := unicodedata.normalize("NFC", cluster)) in _LETTERS:
        return _LETTERS[composed]
    base, marks = cluster[0], cluster[1:]
    if base.isspace() or unicodedata.category(base) == "Cc":
        return " "
    if base in tone.TONE_LETTERS:
        return _tone_letter(cluster)
    if base in _MATHEMATICAL and marks in _MATHEMATICAL_ACCENTS:
        return f"${_MATHEMATICAL_ACCENTS[marks]}{{{_MATHEMATICAL[base]}}}$"
    script, *plain = unicodedata.decomposition(base).split() or [""]
    if script in _SCRIPTS and base not in _LETTERS:
        return f"{_SCRIPTS[script]}{{{escape(''.join(chr(int(c, 16)) for c in plain) + marks)}}}"
    if not base.isascii() and base not in _LETTERS and base not in _IN_TIPA:
        return "".join(map(_unlisted, composed))
    code = _IN_TIPA.get(base) or _LETTERS.get(base, base)
    if marks and code.startswith("{"):  # an accent cannot take a group as its first token
        code = r"\relax" + code
    stacked = _STACKED if len(marks) > 1 else ""  # LaTeX's own accents do not stack
    if base == "i" and set(marks) & set(stacked):
        code = _LETTERS["ı"]
    for mark in marks:
        if mark in stacked:
            code = rf"\tipaupperaccent[.1ex]{{{_STACKED.index(mark)}}}{{{code}}}"
        elif mark in _ACCENTS:
            code = f"{_ACCENTS[mark]}{{{code}}}"
        elif mark in tone.ACCENTS:  # tipa lacks two of the accents for falls
            code += _tone_letter(mark)
        else:
            code += r"\textcorner{}" if mark == _UNRELEASED else _unlisted(mark)
    return rf"\textipa{{{code}}}" if base in _IN_TIPA else code


def _tone_letter(marks: str) -> str:
    """tipa has tone letters only with its option `tone`. Without it, Chao's digits are printed."""
    digits = "".join(tone.MARKS[mark] for mark in marks)
    return rf"\ifdefined\tone\tone{{{digits}}}\else\textsuperscript{{{digits}}}\fi{{}}"


def _unlisted(character: str) -> str:
    code = f"{ord(character):04X}"
    in_font = rf'\ifdefined\Umathcode\iffontchar\font"{code} 1\fi\fi'
    return rf'{{\ifnum0{in_font}=1 \char"{code}\relax\else\textsuperscript{{U+{code}}}\fi}}'
