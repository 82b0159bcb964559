"""What the columns of a user's table hold. One that was meant to count is never ignored."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from phonology.errors import InputError, suggestion
from phonology.tables import InputTable, Row, is_remarks

# Every reader knows a role by these names, besides its own.
NAMES = {
    "transcription": "transcriptions segments ipa pronunciation pron phonemes phones phonetic "
    "phonemic phoneticform phonologicalform arpabet sampa xsampa",
    "word": "words form forms output outputs surface sr sf overt candidate candidates cand",
    "spelling": "orthography entry stimulus",
    "stem": "lemma lexeme root",
    "input": "inputs ur uf underlying lexicalform",
    "frequency": "frequencies freq count counts tokens observed tokenfrequency n",
    "label": "labels legal legality grammatical grammaticality",
    "language": "languageid doculect",
    "gloss": "glosses meaning translation definition concept english",
    "cell": "features tags msd paradigmcell",
    "hidden": "hr hiddenstructure",
    "participant": "subject participantid subjectid",
    "notes": "source reference page",
    "id": "no nr # index row rownumber",
    "class": "gender pos partofspeech category declension conjugation nounclass wordclass",
}
_ROLES = {name: role for role, names in NAMES.items() for name in [role, *names.split()]}
# These may follow or precede a role's name, as in "underlying form" and "word frequency".
_GENERIC = {"form", "forms", "representation", "word", "name", "the", "in", "of"}
# Where a table has none of the first for its words, it may have the next.
_WORDS = ("transcription", "word", "spelling", "stem")
_WORD = re.compile(r"[^\s_.?()/[\]-]+")
_BLANK = re.compile(r"[-–—?._]*|#?N/?A|<NA>|NULL|Null|NaN|None|NONE|(?i:n/a|n\.a\.|\(none\))")

WINNER, LOSER = "winner", "loser"
YES, NO = ("yes", "y", "true", "1", "1.0"), ("no", "n", "false", "0", "0.0")
_GOOD = (WINNER, "win", "positive", "legal", "grammatical", "conforming", "good", "target")
_BAD = (LOSER, "lose", "negative", "illegal", "ungrammatical", "nonconforming", "bad", "foil")
LABELS = dict.fromkeys([*_GOOD, *YES, *"+☞✓"], WINNER) | dict.fromkeys([*_BAD, *NO, *"-−*"], LOSER)
STAR = "*"  # before a word, as linguists mark a loser

OPTION = "--column "

_LOSER_COLUMN = re.compile(r"loser[ _.]?\d*")
_MOST_KINDS = 20  # a column with more values than this holds something else, such as glosses


def role_of(name: str) -> str:
    """The role that a column's name stands for, or else the name, without case or punctuation.

    >>> [role_of(name) for name in ("X-SAMPA", "Underlying form", "Gloss (Fr)", "Plural form")]
    ['transcription', 'input', 'gloss', 'pluralform']
    """
    key = re.sub(r"[\s_.:-]", "", name.casefold())
    words = _WORD.findall(re.sub("(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if key in _ROLES or len(set(words)) < len(words):
        return _ROLES.get(key, key)
    if {"gloss", "meaning", "translation"} & set(words):
        return "gloss"
    roles = {_ROLES.get(word, key) for word in words if word not in _GENERIC}
    if roles == {"input", "transcription"}:
        return "input"
    if roles == {"word", "transcription"}:
        return "transcription"
    return roles.pop() if len(roles) == 1 else key


def is_blank(cell: str) -> bool:
    """Whether a cell says that it has no value. "na" and "nan" may be words."""
    return bool(_BLANK.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Like `is_blank`, for a column that holds no words."""
    return is_blank(cell) or cell.casefold() in ("none", "null", "nan")


def find(
    table: InputTable,
    header: Row,
    roles: Collection[str],
    chosen: Mapping[str, str],
    option: str = OPTION,
) -> tuple[dict[str, int], list[str]]:
    """The column of each role that a reader knows, and the names of the other columns.

    `chosen` gives some roles a column, by name or number, or with "" none. The word is the
    transcription if there is one, and the spelling if nothing else is filled. Two columns with
    one role are refused.
    """
    given = chosen_places(table, header, roles, chosen)
    found: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        if at not in given.values():
            found.setdefault(role_of(name), []).append(at)
    offered = [found[role] for role in _WORDS if role in found]
    rows = table.rows[table.rows.lines.index(header.line) + 1 :]
    filled = (each for each in offered if any(row[each[0]] for row in rows))
    found["word"] = next(filled, offered[0] if offered else [])
    places = {role: at for role, at in given.items() if at is not None}
    for role in roles:
        if role not in given and (columns := found.get(role)):
            places[role], *rivals = columns
            if rivals and role != "gloss":
                names = f"{header[places[role]]!r} and {header[rivals[0]]!r}"
                problem = f"{names} could both be the {role}. {how_to_name(role, option)}"
                raise table.error(header, rivals[0], problem)
    return places, [name for at, name in enumerate(header) if name and at not in places.values()]


def records(
    table: InputTable,
    header: Row,
    roles: Sequence[str],
    chosen: Mapping[str, str],
    option: str = OPTION,
) -> tuple[list[Row], list[str]]:
    """The rows below a header, with their cells by role, and the columns that have no role."""
    places, others = find(table, header, roles, chosen, option)
    refuse_slips(table, header, others, [r for r in roles if r not in {*places, *chosen}], option)
    # A column's own name no longer reaches it if that name is a role that it does not have.
    hidden = [
        role for role in roles if role not in places or header[places[role]].casefold() != role
    ]
    others = [name for name in others if name.casefold() not in hidden]
    return list(table.below(header, dict.fromkeys(hidden) | places)), others


def chosen_places(
    table: InputTable, header: Row, roles: Collection[str], chosen: Mapping[str, str]
) -> dict[str, int | None]:
    """Where the columns are that a user has named."""
    names = {str(at + 1): at for at in range(len(header))}
    names |= {name.casefold(): at for at, name in enumerate(header) if name}
    for role, name in chosen.items():
        if role not in roles:
            raise InputError(f"No column has the role {role!r}. {suggestion(role, roles)}")
        if name and str(name).casefold() not in names:
            hint = suggestion(str(name), [cell or str(at + 1) for at, cell in enumerate(header)])
            raise InputError(f"{table.path}: no column is called {name!r}. {hint}")
    return {role: names.get(str(name).casefold()) for role, name in chosen.items()}


def how_to_name(role: str, option: str = OPTION) -> str:
    """Advice on a column that is in doubt. `option` is the command's way to name it, if any."""
    if not option:
        return "Rename it."
    return f"Rename it, or say which is the {role} with {option}{role}=NAME (for none, {role}=)."


def is_like_a_test(phase: str) -> bool:
    return bool(re.search("test|generali[sz]|held.?out|transfer", phase.casefold()))


def is_like_training(phase: str) -> bool:
    return bool(re.search("train|learn|study|expos|familiar|practi[cs]e", phase.casefold()))


def loser_columns(header: Row) -> list[str]:
    """loser, loser2 and so on."""
    return [name for name in map(str.casefold, header) if _LOSER_COLUMN.fullmatch(name)]


def refuse_slips(
    table: InputTable,
    header: Row,
    others: Iterable[str],
    absent: Sequence[str],
    option: str = OPTION,
) -> None:
    """No column that will be ignored may look like a slip for one that is missing."""
    for name in map(str.casefold, others):
        meant = difflib.get_close_matches(name, absent, 1, 0.8)
        meant += [role for role in absent if len(name) > 3 and role.startswith(name)]
        if "frequency" in absent and re.search("freq|count(?!ry|er)", name):
            meant.append("frequency")
        if meant:
            problem = f"Did you mean {meant[0]!r}? {how_to_name(meant[0], option)}"
            raise table.error(header, None, f"the column {name!r} would be ignored. {problem}")


def names_losers(cells: Iterable[str]) -> bool:
    """Whether a column sorts rows into a few kinds, of which one is illegal, a foil or the like."""
    kinds = set(cells)
    return len(kinds) <= _MOST_KINDS and any(kind.casefold() in _BAD for kind in kinds)


def refuse_stray_labels(
    table: InputTable, header: Row, rows: Sequence[Row], others: Iterable[str]
) -> None:
    """Without labels every stimulus wins, which is wrong if the labels go by another name."""
    for name in map(str.casefold, others):
        values = {row[name].casefold() for row in rows}
        is_binary = (len(values) == 2 and len(rows) > 2) or values <= set(LABELS)
        if (
            name in ("loser", "losers")
            or is_binary
            or (names_losers(values) and not is_remarks(name))
        ):
            raise table.error(
                header,
                None,
                f"no column is called 'label'. If {name!r} tells winners from losers, rename it. "
                "If all the words are winners, add a label column that says so.",
            )


def refuse_stray_tests(table: InputTable, rows: Sequence[Row], others: Iterable[str]) -> None:
    """Without phases every row is trained on, which is wrong if they go by another name."""
    for name in map(str.casefold, others):
        values = {row[name] for row in rows}
        if 1 < len(values) <= _MOST_KINDS and (tests := set(filter(is_like_a_test, values))):
            row = next(row for row in rows if row[name] in tests)
            raise table.error(
                row,
                name,
                f"this says {row[name]!r}, but the row would be trained on, because no column is "
                "called 'phase'. Rename the column, or add one that says 'training' or 'test'.",
            )
