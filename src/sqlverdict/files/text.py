"""Read a text file, whichever editor or spreadsheet saved it."""

import codecs
import os
import re
from os import PathLike
from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.limits import MAX_WHOLE_FILE_BYTES

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}
SQLITE_START = b"SQLite format 3\0"
BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-", b"PAR1", SQLITE_START)
_SAMPLE_BYTES = 4096
_PIECE_BYTES = 2**16
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
# Western text has its accents one or two at a time. Cyrillic and CJK code pages give long runs.
_OTHER_CODE_PAGE = re.compile(rb"[\xa1-\xfe]{4}|(?:[\x81-\x84][\x40-\xfc]){3}")


def read_text(path: str | PathLike[str]) -> str:
    """The file's text, without a byte-order mark and with every line end as "\\n".

    Reads UTF-8, UTF-16 and UTF-32, with or without a mark, and Windows-1252.
    """
    return decode(read_bytes(path), path)


def read_bytes(path: str | PathLike[str]) -> bytes:
    try:
        if Path(path).is_dir():
            raise InputError("this is a folder; give a file", path=path)
        with Path(path).open("rb") as file:
            # A pipe or a device tells no size, and may have no end.
            size, data = os.fstat(file.fileno()).st_size, bytearray()
            while size <= MAX_WHOLE_FILE_BYTES and (piece := file.read(_PIECE_BYTES)):
                data += piece
                size = max(size, len(data))
    except FileNotFoundError:
        raise InputError("there is no such file", path=path) from None
    except OSError as error:
        raise InputError(f"the file cannot be read: {error.strerror}", path=path) from None
    if size > MAX_WHOLE_FILE_BYTES:
        problem = f"the file is larger than {MAX_WHOLE_FILE_BYTES // 2**20} MB, the most that is read at once"
        raise InputError(problem, path=path)
    return bytes(data)


def decode(data: bytes, path: str | PathLike[str]) -> str:
    if data.startswith(BINARY_STARTS):
        raise InputError("this is a binary file, not text", path=path)
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        if encoding or not _is_windows_1252(data):
            before = data[: error.start].decode(encoding or "utf-8", "replace")
            raise InputError(
                f"the byte 0x{data[error.start]:02x} is not {(encoding or 'utf-8').upper()}: the file is "
                "binary, damaged or in another encoding. Save it as UTF-8 text",
                path=path,
                line=unify_line_ends(before).count("\n") + 1,
            ) from None
        text = data.decode("cp1252")
    text = tidy_lines(text).lstrip("\ufeff")
    if (offset := text.find("\0")) >= 0:
        line = text.count("\n", 0, offset) + 1
        raise InputError("there is a NUL character: the file is binary or damaged", path=path, line=line)
    return text


def encoding_of(data: bytes) -> str | None:
    """What the start of a file shows its encoding to be. None may be UTF-8 or a code page."""
    marked = next((name for name, mark in _MARKS.items() if data.startswith(mark)), None)
    return marked or _wide_encoding(data[:_SAMPLE_BYTES])


def tidy_lines(text: str) -> str:
    # Joining files end to end leaves a mark at the start of a line.
    return unify_line_ends(text).replace("\n\ufeff", "\n")


def unify_line_ends(text: str) -> str:
    # CR CR LF is one line end, translated twice: Python's csv module writes it on Windows.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, leaves form feeds and Unicode separators inside their line."""
    return text.removesuffix("\n").split("\n") if text else []


def without_fence(text: str) -> str:
    """A data file copied from a chat, less the Markdown fence around it. Line numbers stay as they were."""
    first, newline, rest = text.partition("\n")
    body, _, last = rest.rstrip().rpartition("\n")
    return f"{newline}{body}\n" if last == "```" and re.fullmatch(r"```\w*", first.strip()) else text


def _wide_encoding(sample: bytes) -> str | None:
    """Unmarked UTF-16 or UTF-32, which shows in the NUL bytes that pad its ASCII characters."""
    if b"\0" not in sample:
        return None

    def ascii_share(encoding: str) -> float:
        text = sample.decode(encoding, "replace")
        return 0 if _CONTROLS.search(text) else sum(map(str.isascii, text)) / len(text)

    best = max(_MARKS.keys() - {"utf-8"}, key=lambda encoding: (ascii_share(encoding), encoding))
    return best if ascii_share(best) > 0.2 else None


def _is_windows_1252(data: bytes) -> bool:
    """False for UTF-8 with a few bad bytes, and for other code pages: both would come out garbled."""
    as_utf8 = data.decode("utf-8", "replace")
    bad = as_utf8.count("\ufffd")
    good = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - bad
    text = data.decode("cp1252", "replace")
    return good < bad and not ("\ufffd" in text or _CONTROLS.search(text) or _OTHER_CODE_PAGE.search(data))
