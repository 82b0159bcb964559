"""Stimuli as one flat list, from tables, word lists and templates."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from breeder.experiment.settings import Group, Settings, Source
from phonology.errors import InputError, suggestion
from phonology.tables import read_table

MAX_STIMULI = 50_000

# A loser that the learner made for itself is MADE. An item that is only rated has no label.
WINNER, LOSER, MADE = "winner", "loser", "made"
TEST = "test"  # the phase of items that are never trained on
TRAINING = "training"  # the phase of items that name none


class Stimulus(NamedTuple):
    """A row of a stimulus table. Rows that share a `set` compete with each other alone."""

    word: str
    label: str
    frequency: float = 1.0
    group: str = ""
    set: str = ""
    phase: str = TRAINING
    rating: float | None = None
    place: str = ""  # where it was written, for messages


COLUMNS = Stimulus._fields[:-1]


def gather(settings: Settings, path: Path) -> list[Stimulus]:
    """All the stimuli that the experiment file at `path` names."""
    sources: list[tuple[Source, str]] = [(settings, TRAINING)]
    sources += [(phase, phase.name.casefold()) for phase in settings.phase]
    sources += [(settings.test, TEST)] if settings.test else []
    stimuli: list[Stimulus] = []
    for source, phase in sources:
        if source.stimuli is not None:
            stimuli += read_stimuli(path.parent / source.stimuli, phase)
        for name, group in {"": source, **source.groups}.items():
            model = Stimulus("", "", group.frequency, name, "", phase, None, str(path))
            room = MAX_STIMULI + 1 - len(stimuli)
            stimuli += itertools.islice(_listed(group, model, settings.classes), max(room, 0))
    if len(stimuli) > MAX_STIMULI:
        raise InputError(f"{path}: there are more than {MAX_STIMULI:,} stimuli, the limit.")
    return stimuli


def _listed(
    group: Group, model: Stimulus, classes: Mapping[str, Sequence[str]]
) -> Iterator[Stimulus]:
    for label, templates in ((WINNER, group.winners), (LOSER, group.losers)):
        for template in templates:
            for word in expand(template, classes):
                yield model._replace(word=word, label=label)
    numbers = itertools.count(1)
    for templates in group.sets:
        columns = [expand(template, classes) for template in templates]
        if len(set(map(len, columns))) > 1:
            raise InputError(f"{model.place}: the templates of the set {templates} differ in size.")
        for words in zip(*columns, strict=True):
            name = f"{model.group or 'listed'} {next(numbers)}"
            for place, word in enumerate(words):
                yield model._replace(word=word, label=LOSER if place else WINNER, set=name)


def expand(template: str, classes: Mapping[str, Sequence[str]]) -> list[str]:
    """The words of a template, in which braces list options and a class stands for its members.

    >>> expand("{p,t}V{,n}", {"V": ["a", "i"]})
    ['pa', 'pan', 'pi', 'pin', 'ta', 'tan', 'ti', 'tin']
    """
    names = sorted(filter(None, classes), key=len, reverse=True)
    pieces = re.split("(" + "|".join([r"\{[^{}]*\}", *map(re.escape, names)]) + ")", template)
    if set("{}") & set("".join(pieces[::2])):
        raise InputError(f"The braces in the template {template!r} do not pair up.")
    slots: list[Sequence[str]] = [[piece] for piece in pieces]
    for at in range(1, len(pieces), 2):
        options = [pieces[at]] if pieces[at] in classes else pieces[at][1:-1].split(",")
        slots[at] = [m for option in map(str.strip, options) for m in classes.get(option, [option])]
    if math.prod(map(len, slots)) > MAX_STIMULI:
        raise InputError(f"The template {template!r} has over {MAX_STIMULI:,} words, the limit.")
    return ["".join(choice) for choice in itertools.product(*slots)]


def read_stimuli(path: Path, phase: str = TRAINING) -> list[Stimulus]:
    """A table with the columns word and label, and any of the other `COLUMNS`."""
    table = read_table(path)
    if len(table.rows) > MAX_STIMULI + 50:
        raise InputError(f"{path}: there are more than {MAX_STIMULI:,} stimuli, the limit.")
    only_scored = phase == TEST and not table.find_header("word", "label")
    stimuli = []
    for row in table.records(*(["word"] if only_scored else ["word", "label"])):
        label, own_phase = row["label"].casefold(), row["phase"].casefold() or phase
        if not row["word"]:
            raise table.error(row, "word", "the word is missing.")
        if label not in (WINNER, LOSER, MADE) and (label or own_phase != TEST):
            hint = suggestion(label, (WINNER, LOSER))
            raise table.error(row, "label", f"a label is winner or loser, not {label!r}. {hint}")
        frequency = table.number(row, "frequency", 1.0)
        if frequency <= 0:
            raise table.error(row, "frequency", "a frequency must be above 0.")
        rating = table.number(row, "rating") if row["rating"] else None
        place = f"{path}, row {row.line}"
        stimuli.append(
            Stimulus(
                row["word"], label, frequency, row["group"], row["set"], own_phase, rating, place
            )
        )
    return stimuli
