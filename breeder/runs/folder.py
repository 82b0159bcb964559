"""Writing a result folder: claimed before the work, and replaced whole or not at all.

Nothing in it is deleted or written over unless its record says that we wrote it. Results that are
to replace others are made in a hidden folder inside, and take their place by renaming alone.
"""

import contextlib
import itertools
import os
import shutil
import warnings
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import filelock
import platformdirs

from breeder.runs import layout, record
from breeder.runs.layout import LOCK, MANIFEST, RECORD, Files
from phonology.errors import InputError
from phonology.tables import write_bytes

_DRAFT, _NEW, _READY = (f"{RECORD}.{stage}" for stage in ("draft", "new", "ready"))
# Files that a file manager leaves, and the temporary file of a write that was killed.
_IGNORED = (".DS_Store", "Thumbs.db", "." + "[0-9a-f]" * 16 + ".tmp")


class EditedFileWarning(UserWarning):
    """A file of the results was edited by hand, and has been kept."""


class Folder:
    """Results while they are written. They are at `path`, and will end up at `destination`."""

    def __init__(self, path: Path, destination: Path, locks: contextlib.ExitStack) -> None:
        self.path, self.destination, self._locks = path, destination, locks
        self._parts: list[Folder] = []
        path.mkdir(exist_ok=True)
        self.digests = record.read(path)
        record.write(path, self.digests)  # which also shows that the folder can be written to

    def part(self, name: str) -> "Folder":
        """A result folder inside this one."""
        if f"{name}/{RECORD}" not in self.digests:
            _refuse_unrecorded(self.path / name / each for each in (RECORD, LOCK))
            self._record({f"{name}/{each}": record.UNCHECKED for each in (RECORD, LOCK)})
        (self.path / name).mkdir(exist_ok=True)
        self._locks.enter_context(_locked(self.path / name))
        self._parts.append(Folder(self.path / name, self.destination / name, self._locks))
        return self._parts[-1]

    def is_whole(self, name: str) -> bool:
        """Whether a file is there as we wrote it."""
        path = self.path / name
        return path.is_file() and record.digest(path.read_bytes()) == self.digests.get(name)

    @contextlib.contextmanager
    def writing(self, leaves_edits: bool = False) -> Iterator[Path]:
        """An empty folder to write files in. They join the results when all have been written.

        A file that the user has edited is set aside. If `leaves_edits`, it stays where it is,
        unless we now have something else to say in it.
        """
        draft = self.path / _DRAFT
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            yield draft
            made = {path.relative_to(draft).as_posix(): path for path in _files_under(draft)}
            _refuse_unrecorded(self.path / name for name in made if name not in self.digests)
            digests = {}
            for name, path in made.items():
                content = path.read_bytes()
                digests[name] = record.digest(content)
                if not _is_edited(self.path / name, self.digests.get(name), content):
                    continue
                if leaves_edits and digests[name] == self.digests[name]:
                    path.unlink()
                    _warn(f"{self.destination / name} was edited, and is left as it is.")
                else:
                    _set_aside(self.path, name)
            self._record(digests)
            _move_contents(draft, self.path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def write(self, files: Files) -> None:
        with self.writing() as draft:
            for name, content in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(content)

    def reserve(self, names: Collection[str]) -> None:
        """Record files that workers may write."""
        _refuse_unrecorded(self.path / name for name in names if name not in self.digests)
        for home in {(self.path / name).parent for name in names}:
            home.mkdir(exist_ok=True)
        self._record(dict.fromkeys(names, record.UNCHECKED))

    def has_runs(self) -> bool:
        """Whether there is any work to resume."""
        names = (n for n in self.digests if n.startswith((layout.RUNS + "/", layout.CHECKPOINTS)))
        return any((self.path / n).exists() for n in names) or any(
            part.has_runs() for part in self._parts
        )

    def close(self) -> None:
        """Delete the checkpoints, and put the record in order."""
        for part in self._parts:
            part.close()
        spent = [name for name in self.digests if name.startswith(f"{layout.CHECKPOINTS}/")]
        _delete(self.path, [self.path / name for name in spent])
        self.digests = {name: self.digests[name] for name in self.digests.keys() - spent}
        record.write(self.path, self.digests)

    def _record(self, digests: dict[str, str]) -> None:
        record.add(self.path, digests)
        self.digests |= digests


@contextlib.contextmanager
def claim(
    out: str | Path,
    names: Iterable[str],
    inputs: Iterable[str | Path],
    *,
    resume: bool = False,
    overwrite: bool = False,
) -> Iterator[Folder]:
    """Keep other commands out of a folder while results are made for it.

    `names` are files that will be written and `inputs` those that are read, so that a clash is
    found before the work. If the work fails with no run finished, the folder is left as it was.
    """
    if resume and overwrite:
        raise InputError("A folder can be resumed or overwritten, but not both.")
    path, inputs = Path(out), list(inputs)
    _check_is_ours(path)
    is_new = not path.exists()
    with _as_input_error(path):
        path.mkdir(parents=True, exist_ok=True)
    with _as_input_error(path), _locked(path):
        _finish_replacing(path)
        old = record.files(path)
        if old and not (resume or overwrite):
            raise InputError(f"{path} already holds results. Choose another --out, or --overwrite.")
        if not resume:
            shutil.rmtree(path / _NEW, ignore_errors=True)
        replaces = bool(old and overwrite) or (path / _NEW).exists()
        if replaces:
            _check_replaceable(path, old, names, inputs)
        elif not old:
            _refuse_unrecorded(path / name for name in names)
            record.write(path, {})
        elif not record.is_current(path):
            raise InputError(f"{path} cannot be resumed: an earlier version began it.")
        folder = None
        try:
            with contextlib.ExitStack() as locks:
                folder = Folder(path / _NEW if replaces else path, path, locks)
                yield folder
                folder.close()
        except Exception:
            if (replaces or not old) and not (folder and folder.has_runs()):
                _abandon(path, replaces, is_new)
            raise
        if replaces:
            made = (each.relative_to(path / _NEW) for each in _files_under(path / _NEW))
            _check_replaceable(path, record.files(path), map(str, made), inputs)
            (path / _NEW).rename(path / _READY)
            _finish_replacing(path)


@contextlib.contextmanager
def saving(
    out: str | Path,
    kind: str,
    name: str,
    outputs: Iterable[str],
    inputs: Iterable[str | Path],
    overwrite: bool = False,
) -> Iterator[Path]:
    """For work that has no runs: claim `out`, and give an empty folder to write `outputs` in."""
    names = [MANIFEST, *outputs]
    with claim(out, names, inputs, overwrite=overwrite) as folder, folder.writing() as draft:
        yield draft
        (draft / MANIFEST).write_bytes(layout.as_json(layout.manifest(kind, name)))


def add_file(folder: Path, name: str, text: str) -> None:
    """Write a file that is made from a folder's results, and that goes when they do."""
    digests, content = record.read(folder), text.encode()
    if not (folder / RECORD).exists():
        with writing_file(folder / name, []):
            write_bytes(folder / name, content)
        return
    if name not in digests:
        _refuse_unrecorded([folder / name])
    with _as_input_error(folder):
        if _is_edited(folder / name, digests.get(name), content):
            _set_aside(folder, name)
        if record.is_current(folder):
            record.add(folder, {name: record.digest(content)})
    write_bytes(folder / name, content)


@contextlib.contextmanager
def writing_file(
    out: str | Path, inputs: Iterable[str | Path], overwrite: bool = False
) -> Iterator[None]:
    """Around the writing of a lone file, which may replace only what we wrote and nobody edited.

    A figure or a table has no room for a record, so its digest is noted in the user's cache.
    """
    path, written = Path(out), platformdirs.user_cache_path(layout.PACKAGE) / "written"
    read = [each for source in map(Path, inputs) for each in (source, *record.files(source))]
    if _identities([path]) & _identities(read):
        raise InputError(f"{out} is an input of this command. Choose another --out.")
    before = path.read_bytes() if path.is_file() else b""
    if before and not (overwrite or (written / record.digest(before)).exists()):
        raise InputError(
            f"{out} already exists, and is not as Constraint Breeder wrote it. "
            "Move it, or choose another name."
        )
    yield
    with contextlib.suppress(OSError):
        if path.is_file() and (after := path.read_bytes()) != before:
            written.mkdir(parents=True, exist_ok=True)
            (written / record.digest(after)).touch()


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock ends with this process, however that ends."""
    lock = filelock.FileLock(folder / LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another command is writing to {folder}. Let it finish first.") from None
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def _as_input_error(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename and not Path(error.filename).resolve().is_relative_to(folder.resolve()):
            raise
        raise InputError(f"{folder} cannot be written to. {error.strerror or error}.") from error


def _check_is_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the results.")
    if not (folder / RECORD).exists() and any(
        entry.name != LOCK and not _is_ignored(entry) for entry in folder.glob("*")
    ):
        raise InputError(f"{folder} holds files that are not results. Choose another folder.")


def _check_replaceable(
    folder: Path, old: set[Path], names: Iterable[str], inputs: list[str | Path]
) -> None:
    going = _identities([folder, *old, *(path.parent for path in old if path.name == RECORD)])
    for path in inputs:
        if _identities([path]) & going:
            raise InputError(f"{path} is needed for the new results. Choose another --out.")
    # A file in a run's own folder is about that run, so it cannot be left with the next one.
    homes = (home for depth in ("", "*/") for home in folder.glob(f"{depth}{layout.RUNS}/*"))
    ours = {path.parent for path in old if path.name == MANIFEST} | {folder.resolve()}
    in_runs = [
        path
        for home in homes
        if home.name.isdecimal() and home.parent.parent.resolve() in ours
        for path in home.glob("*")
    ]
    wanted = [folder / name for name in names if name != RECORD]
    _refuse_unrecorded(
        path
        for path in sorted(wanted + in_runs)
        if folder.resolve() / path.relative_to(folder) not in old and not _is_ignored(path)
    )
    parents = (folder / each for path in wanted for each in path.relative_to(folder).parents[:-1])
    _refuse_unrecorded(each for each in parents if each.is_symlink() or not each.is_dir())


def _refuse_unrecorded(paths: Iterable[Path]) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise InputError(f"{path} is not one of the results. Move it, or choose another --out.")


def _is_editable(path: Path) -> bool:
    """Whether a user may have edited it. A change to any other kind of file is damage."""
    return path.suffix in (".csv", ".toml", ".txt", ".tex", ".html", ".svg")


def _is_edited(path: Path, recorded: str | None, ours: bytes) -> bool:
    """Whether it differs from the record. A truncated copy of `ours` is damage, and no edit."""
    if recorded is None or not (path.is_file() and _is_editable(path)):
        return False
    content = path.read_bytes()
    return record.differs(content, recorded) and not ours.startswith(content)


def _set_aside(folder: Path, name: str) -> None:
    flat = Path(name.replace("/", "-"))
    paths = (folder / f"{flat.stem}.edited-{n}{flat.suffix}" for n in itertools.count(1))
    kept = (folder / name).rename(next(path for path in paths if not os.path.lexists(path)))
    _warn(f"{folder / name} was edited. Your version is now {kept}.")


def _warn(message: str) -> None:
    warnings.warn(message, EditedFileWarning, stacklevel=2)


def _finish_replacing(folder: Path) -> None:
    """Put finished results in the place of the old. If this is stopped, it can be done again."""
    ready = folder / _READY
    if (ready / RECORD).exists():
        old = record.files(folder)
        for path in sorted(old):
            if _is_editable(path) and record.is_changed(path):
                _set_aside(folder, path.relative_to(folder.resolve()).as_posix())
        _delete(folder, old)
        (ready / RECORD).replace(folder / RECORD)
    if ready.exists():
        _move_contents(ready, folder)
        shutil.rmtree(ready)


def _abandon(folder: Path, replaces: bool, is_new: bool) -> None:
    if replaces:
        shutil.rmtree(folder / _NEW, ignore_errors=True)
        return
    _delete(folder, [*record.files(folder), *(folder / name for name in record.read(folder))])
    with contextlib.suppress(OSError):  # the user has put something there, or it is Windows
        if is_new:
            (folder / RECORD).unlink(missing_ok=True)
            (folder / LOCK).unlink(missing_ok=True)
            folder.rmdir()


def _move_contents(source: Path, target: Path) -> None:
    """A new folder appears whole. The manifest, which says that there are results, comes last."""
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name == MANIFEST):
        if entry.is_dir() and (target / entry.name).is_dir():
            _move_contents(entry, target / entry.name)
        else:
            entry.replace(target / entry.name)


def _delete(folder: Path, paths: Iterable[Path]) -> None:
    """Delete some files, and the folders that are left empty. Manifests go first, records last."""
    top, homes = folder.resolve(), set[Path]()
    for path in sorted(paths, key=lambda path: (path.name == RECORD, path.name != MANIFEST)):
        path.unlink(missing_ok=True)
        homes.update(path.resolve().parents)
    for home in sorted((h for h in homes if top in h.parents and h.is_dir()), reverse=True):
        if all(_is_ignored(entry) or entry.name == _DRAFT for entry in home.iterdir()):
            shutil.rmtree(home)
    for draft in top.glob(_IGNORED[-1]):
        draft.unlink()


def _is_ignored(path: Path) -> bool:
    return any(map(path.match, _IGNORED))


def _files_under(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _identities(paths: Iterable[str | Path]) -> set[tuple[int, int]]:
    """The same for two names of one file, as with links or a disk that ignores case."""
    found = (Path(path).stat() for path in paths if os.path.exists(path))  # noqa: PTH110
    return {(each.st_dev, each.st_ino) for each in found}
