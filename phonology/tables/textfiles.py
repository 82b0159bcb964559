"""Whole files in and out: within a size limit, in Unicode, and never half written."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

from phonology.errors import InputError

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 500_000_000

_BLOCK_BYTES = 1 << 20
_SAVE_AS_UNICODE = "Save the file as UTF-8 (in Excel, 'CSV UTF-8' or 'Unicode Text')."


def read_blocks(path: FilePath) -> Iterator[bytes]:
    """The content of a file, a block at a time. It is refused unread if it is past the limit."""
    try:
        with Path(path).open("rb") as file:
            size, read = os.fstat(file.fileno()).st_size, 0  # A pipe reports no size.
            while max(size, read) <= MAX_FILE_BYTES:
                if not (block := file.read(_BLOCK_BYTES)):
                    return
                read += len(block)
                yield block
    except OSError as error:
        raise InputError(f"{path}: cannot be read. {error.strerror}.") from error
    raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a file.")


def is_utf_16(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def decode(content: bytes, path: FilePath) -> str:
    """The text of the file at `path`, given its content."""
    try:
        text = content.decode("utf-16" if is_utf_16(content) else "utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        raise _not_unicode(path, before, "this is not UTF-8 text") from error
    if "\0" in text:  # UTF-16 without its mark would otherwise pass for UTF-8.
        raise _not_unicode(path, text[: text.index("\0")], "a NUL byte, which is not text")
    return _with_line_feeds(text)


def read_text(path: FilePath) -> str:
    """The text of a file in UTF-8, or in UTF-16 with its byte-order mark.

    Line ends of any system come back as line feeds.
    """
    return decode(b"".join(read_blocks(path)), path)


def write_text(path: FilePath, text: str) -> None:
    """Write UTF-8 text, as safely as `write_bytes` does."""
    write_bytes(path, text.encode())


def write_bytes(path: FilePath, content: bytes) -> None:
    """Write a file so that, whatever happens, it is either as it was or complete."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe must not be replaced.
            Path(path).write_bytes(content)
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written. {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_unicode(path: FilePath, text_before: str, cause: str) -> InputError:
    line = _with_line_feeds(text_before).count("\n") + 1
    return InputError(f"{path}, line {line}: {cause}. {_SAVE_AS_UNICODE}")
