"""The words of a problem, from a table in any of its layouts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

from breeder.experiment import columns as col
from breeder.experiment import observed
from breeder.search.alternations.cells import (
    UNIMORPH,
    USUAL_NAME,
    are_inputs,
    are_related,
    cell_key,
    usual_spellings,
)
from breeder.search.alternations.headers import ROLES, count_names, with_header
from phonology.errors import InputError
from phonology.features.ipa import IPA
from phonology.features.language import alphabet_of
from phonology.tables import (
    TableSource,
    is_number,
    is_path,
    is_remarks,
    read_table,
)

MAX_WORDS = 500_000

_TICKS = {*col.YES, *col.NO, "x", "✓"}
_SHARE = re.compile("p$|prob|prop|percent|%|rating|score|judg")
_LAYOUTS = (
    "the header needs 'input' and 'word'; or 'stem', 'cell' and 'word'; or the names of two or "
    "more cells, such as 'singular' and 'plural'."
)
_STEMS_ARE_NAMES = (
    "The column of stems only names them. If it holds words, give it the name of their cell, such "
    "as 'bare'."
)


class Observation(NamedTuple):
    """A word of a problem as text, with its input or else its stem and cell."""

    word: str
    input: str = ""
    stem: str = ""
    cell: str = ""
    frequency: float = 1.0
    gloss: str = ""
    place: str = ""


class ProblemTable:
    """A table's `observations`, in an order that the order of its rows does not affect.

    `notes` say what was left out. The `cells` of a solved problem are given to read new stems.
    """

    def __init__(
        self, source: TableSource, columns: Mapping[str, str], cells: Collection[str] = ()
    ) -> None:
        table = read_table(source, limit=MAX_WORDS)
        self.table = table = with_header(table, is_path(source), columns, cells)
        self.header, *below = table.below_title()[:2]
        self.chosen, self.cells, self.notes = dict(columns), cells, list[str]()
        if below and count_names(below[0]) > 1 and "cell" not in map(col.role_of, self.header):
            advice = "Give each column one name, such as nom.sg."
            raise table.error(below[0], None, f"this looks like a second header. {advice}")
        self.rows = table.under(self.header)
        self.places = self._places()
        is_wide = not {"word", "input", "cell"} & set(self.places)
        observations = self._variants(self._by_stem() if is_wide else self._by_word())
        self.observations = self._in_order(observations)
        self._note_doubts()

    def _places(self) -> dict[str, int]:
        """The column of each role. In a paradigm, `n` may be a neuter and `count` a count form."""
        chosen, names = dict(self.chosen), [name.casefold() for name in self.header]
        roles = list(map(col.role_of, names))
        if not {"word", "transcription"} & set(roles):
            chosen.setdefault("word", "winner" if "winner" in names else "")
            counts = (self.rows.column(at) for at, role in enumerate(roles) if role == "frequency")
            if not chosen["word"] and not any(any(map(is_number, each)) for each in counts):
                chosen.setdefault("frequency", "")
        elif "winner" in names and not {"label", "frequency"} & {*roles, *chosen}:
            chosen["label"] = "winner"
        if not names[0] and "gloss" not in roles and not any(map(is_number, self.rows.column(0))):
            chosen.setdefault("gloss", "1")  # A textbook leaves the corner of its table blank.
        places = col.find(self.table, self.header, ROLES, chosen)[0]
        if "stem" not in places and "spelling" in places:
            places["stem"] = places.pop("spelling")
        return places

    def _column(self, role: str) -> list[str]:
        if role not in self.places:
            return [""] * len(self.rows)
        bare = "-" if role == "cell" else ""  # Cells may be named by their affixes: -, -a, n-.
        texts = self.rows.column(self.places[role])
        return ["" if text != bare and col.is_blank(text) else text for text in texts]

    def _counts(self, unused: Sequence[int]) -> list[float]:
        """How often each row was observed, given the columns that are not read."""
        names = {repr(self.header[at] or at + 1): at for at in unused}
        settled = self.places | self.chosen
        absent = [role for role in ("frequency", "label") if role not in settled]
        col.refuse_slips(self.table, self.header, [self.header[at] for at in unused], absent)
        observed.refuse_unused_labels(self.table, self.rows, names, settled)
        counts, notes = observed.observed_counts(self.table, self.rows, self.places)
        self.notes += [f"Columns not used: {', '.join(names)}.", *notes] if names else notes
        return counts

    def _others(self) -> list[int]:
        """The columns that have no role, hold something, and are not for remarks."""
        filled = {at for cells in self.rows.cells() for at in compress(range(len(cells)), cells)}
        others = filled - set(self.places.values())
        return sorted(at for at in others if not is_remarks(self.header[at]))

    def _by_word(self) -> Iterator[Observation]:
        """The layouts with a row for each word."""
        table, header, places = self.table, self.header, self.places
        if "word" not in places:
            problem = f"no column is called 'word'. {col.how_to_name('word')}"
            raise table.error(header, None, f"{problem} In general, {_LAYOUTS}")
        words, inputs, cells, glosses = map(self._column, ("word", "input", "cell", "gloss"))
        stems = self._column("stem") if "stem" in places else glosses
        others = self._others()
        counts = self._counts(others)
        kept = [at for at, word in enumerate(words) if counts[at] and word]
        has_paradigms = any(stems) and "cell" in places and not all(inputs[at] for at in kept)
        if has_paradigms:
            needed, inputs = {"stem": stems, "cell": cells}, [""] * len(words)
            if any(self._column("input")):
                self.notes.append("Some words have no input, so none of the inputs was used.")
        else:
            inputs = inputs if "input" in places else self._unstressed(words)
            needed, stems, cells = {"input": inputs}, [""] * len(words), [""] * len(words)
        self._refuse_unused_winners(others, list(zip(inputs, stems, cells, strict=True)))
        for at in kept:
            if lacking := [name for name, column in needed.items() if not column[at]]:
                problem = f"the word {words[at]!r} has no {lacking[0]}."
                raise table.error(self.rows[at], None, problem)
            place = f"row {self.rows.lines[at]}"
            yield Observation(
                words[at], inputs[at], stems[at], cells[at], counts[at], glosses[at], place
            )

    def _unstressed(self, words: Sequence[str]) -> list[str]:
        """The inputs of a list of stressed words. In a word with dots, a mark may stand for one."""
        has_digits = alphabet_of(words, IPA) is not None
        if words and not has_digits and not any(re.search("[ˈ']", word) for word in words):
            problem = "the words need a column 'input', or 'stem' and 'cell', or stress marks."
            advice = "For a plain word list, use `breeder learn`."
            raise self.table.error(self.header, None, f"{problem} {advice}")
        dotted = (re.sub(r"(?<=[^.])[ˈˌ']", ".", word) if "." in word else word for word in words)
        return [re.sub("[012]" if has_digits else "[ˈˌ']", "", word) for word in dotted]

    def _refuse_unused_winners(self, others: Iterable[int], items: Sequence[object]) -> None:
        """Without counts or labels all the rows of an item are observed, unlike a tableau's."""
        if {"frequency", "label"} & {*self.places, *self.chosen}:
            return
        for at in others:
            name, cells = self.header[at], self.rows.column(at)
            is_choice = len(set(cells)) == 2 and col.role_of(name) not in ("participant", "speaker")
            is_share = bool(_SHARE.match(name.casefold()))
            varies = len(set(zip(items, cells, strict=True))) > len(set(items))
            if varies and (is_choice or is_share):
                problem = f"{name!r} may say which of an input's rows were observed."
                advice = col.how_to_name("label" if is_choice else "frequency")
                raise self.table.error(self.header, at, f"{problem} {advice}")

    def _by_stem(self) -> Iterator[Observation]:
        """The layout with a column for each cell."""
        others = self._others()
        unused = [at for at in others if self._is_aside(at)]
        cells = {at: self.header[at] for at in others if at not in unused}
        paradigms, total = [], 0
        for row in self.rows.cells():
            filled = (at for at in compress(range(len(row)), row) if at in cells)
            paradigms.append({at: row[at] for at in filled if not col.is_blank(row[at])})
            if (total := total + len(paradigms[-1])) > MAX_WORDS:
                raise InputError(f"{self.table.path}: more than {MAX_WORDS:,} words, the limit.")
        if not self.cells and self.rows:
            self._check_cells(cells, paradigms)
        names = self._names(paradigms)
        rows = self.rows.lines, names, paradigms, self._counts(unused), self._column("gloss")
        for line, stem, words, count, gloss in zip(*rows, strict=True):
            for at, word in words.items() if count else ():
                place = f"row {line}, column {cells[at]!r}"
                yield Observation(word, "", stem, cells[at], count, gloss, place)

    def _is_aside(self, column: int) -> bool:
        name = self.header[column]
        if cell_key(name) in map(cell_key, self.cells):
            return False
        if not name or col.role_of(name) in ("gloss", "id", "class", "notes"):
            return True
        values = (row[column].casefold() for row in self.rows if row[column])
        return all(is_number(value) or value in _TICKS for value in values)

    def _check_cells(self, cells: Mapping[int, str], rows: Sequence[Mapping[int, str]]) -> None:
        if len(cells) < 2:
            advice = f" {_STEMS_ARE_NAMES}" if "stem" in self.places else ""
            raise self.table.error(self.header, None, _LAYOUTS + advice)
        stems = {name.casefold() for name in self._column("stem") + self._column("gloss") if name}
        if 2 * sum(bool(USUAL_NAME.fullmatch(name)) for name in stems) > max(len(stems), 2):
            problem = "the rows seem to be cells. Give each stem a row, and each cell a column."
            raise self.table.error(self.header, None, problem)
        beside = defaultdict(list)
        for row in rows:
            first = list(row.items())[:4]
            for at, word in row.items():
                beside[at].append((word, [other for place, other in first if place != at]))
        for at in cells:
            if are_inputs(beside[at]):
                problem = f"{cells[at]!r} seems to hold underlying forms."
                advice = "Call it 'input', and the column of surface forms 'word'."
                raise self.table.error(self.header, at, f"{problem} {advice}")
        if strays := [at for at in cells if are_related(beside[at]) is False]:
            at = min(strays, key=lambda at: bool(USUAL_NAME.fullmatch(cells[at].casefold())))
            raise self.table.error(
                self.header,
                at,
                f"{cells[at]!r} would be a cell, but what it holds is unlike the other words of "
                "its rows. Call it 'gloss' or 'notes'. If it is a cell, list the words under "
                "'stem', 'cell' and 'word'.",
            )

    def _names(self, paradigms: Sequence[Mapping[int, str]]) -> list[str]:
        """A stem is named by its own column, or else by its gloss, or else by its first word."""
        stems, glosses, names = self._column("stem"), self._column("gloss"), [""] * len(paradigms)
        sharing = defaultdict(list)
        for at, words in enumerate(paradigms):
            if words:
                sharing[stems[at] or glosses[at] or next(iter(words.values()))].append(at)
        for name, rows in sharing.items():
            if len(rows) > 1 and stems[rows[1]]:
                problem = f"row {self.rows.lines[rows[0]]} has the stem {name!r} too."
                raise self.table.error(self.rows[rows[1]], None, problem)
            for number, at in enumerate(sorted(rows, key=self.rows.texts.__getitem__), 1):
                names[at] = name if number == 1 else f"{name} ({number})"
        return names

    def _variants(self, observations: Iterable[Observation]) -> list[Observation]:
        """An observation for each word of `a ~ b`, and none for a starred word."""
        words = []
        for each in observations:
            if "~" not in each.word:
                words.append(each)
                continue
            variants = [variant.strip() for variant in each.word.split("~")]
            if not all(variants):
                raise self._error(each, f"in {each.word!r}, ~ needs a word on each side.")
            words += [each._replace(word=variant) for variant in variants]
        kept = [each for each in words if not each.word.startswith(col.STAR)]
        if starred := len(words) - len(kept):
            self.notes.append(observed.left_out("they are starred", starred, len(words)))
        return kept

    def _in_order(self, observations: Sequence[Observation]) -> list[Observation]:
        """Stems by their words, so that their names decide nothing. Repeated words are summed."""
        usual = usual_spellings(each.cell for each in observations)
        stems: dict[str, dict[tuple[str, str, str], Observation]] = defaultdict(dict)
        homonyms: dict[tuple[str, str], Observation] = {}
        for each in sorted(observations):
            cell, words = usual[each.cell], stems[each.stem]
            if each.stem and each.gloss:
                other = homonyms.setdefault((each.stem, cell), each)
                if other.gloss != each.gloss:
                    problem = f"the stem {each.stem!r} means {each.gloss!r}, but {other.gloss!r}"
                    raise self._error(each, f"{problem} in {other.place}. Give each its own name.")
            if earlier := words.get(key := (cell, each.input, each.word)):
                words[key] = earlier._replace(frequency=earlier.frequency + each.frequency)
            else:
                words[key] = each if cell == each.cell else each._replace(cell=cell)
        self._refuse_split_stems(stems)
        ordered = sorted((sorted(words), stem) for stem, words in stems.items())
        return [stems[stem][key] for keys, stem in ordered for key in keys]

    def _refuse_split_stems(
        self, stems: Mapping[str, Mapping[tuple[str, str, str], Observation]]
    ) -> None:
        """Two names that differ only in case, and fill each other's cells, are probably one."""
        spellings: dict[str, str] = {}
        for stem, words in stems.items() if "cell" in self.places else ():
            if (other := spellings.setdefault(stem.casefold(), stem)) != stem:
                own, theirs = ({cell for cell, _, _ in stems[name]} for name in (stem, other))
                if own.isdisjoint(theirs) and not any(map(UNIMORPH.fullmatch, own)):
                    problem = f"is the stem {stem!r} the same as {other!r}? If so, spell it alike."
                    raise self._error(next(iter(words.values())), f"{problem} If not, rename it.")

    def _note_doubts(self) -> None:
        paradigms = defaultdict(list)
        for each in self.observations:
            paradigms[each.stem].append(each.word)
        unlisted = [(stem, words) for stem, words in paradigms.items() if stem not in words]
        if "stem" in self.places and 2 * len(unlisted) > len(paradigms) and are_related(unlisted):
            self.notes.append(_STEMS_ARE_NAMES)
        filled = Counter((each.stem, each.cell) for each in self.observations if each.cell)
        if varying := sorted({stem for (stem, _), words in filled.items() if words > 1}):
            self.notes.append(f"Stems with several words in one cell: {_some(varying)}.")
        sizes = Counter(cell for _, cell in filled)
        lone = sorted(cell for cell, stems in sizes.items() if stems == 1)
        if lone and len(paradigms) > 2:
            self.notes.append(f"Cells that only one stem has: {_some(lone)}.")

    def _error(self, observation: Observation, message: str) -> InputError:
        return InputError(f"{self.table.path}, {observation.place}: {message}")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    return ", ".join(names[:5]) + more
