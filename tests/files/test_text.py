import pytest

from sqlverdict.errors import InputError
from sqlverdict.files.text import read_text, split_lines

TEXT = "SELECT 'Zoë €'\nFROM pets\n"


def read(tmp_path, data):
    path = tmp_path / "query.sql"
    path.write_bytes(data)
    return read_text(path)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_with_any_mark_and_line_end(tmp_path, encoding, mark, line_end):
    for text in (TEXT, "问题\nSELECT '北京一区'\n"):
        assert read(tmp_path, (mark + text.replace("\n", line_end)).encode(encoding)) == text


def test_windows_1252(tmp_path):
    assert read(tmp_path, TEXT.encode("cp1252")) == TEXT


def test_files_joined_end_to_end(tmp_path):
    assert read(tmp_path, TEXT.encode("utf-8-sig") * 2) == TEXT * 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"SQLite format 3\0\x10\0", "binary file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (bytes(64), "binary"),
        (b"SELECT 1\nSELECT\0 2\n", "line 2: there is a NUL"),
        ("'Zoë'\n".encode() + b"'Zo\xeb'", "line 2: the byte 0xeb is not UTF-8"),
        ("SELECT 'Москва'".encode("cp1251"), "another encoding"),
        ("SELECT '北京'".encode("gbk"), "another encoding"),
        (TEXT.encode("utf-16")[:-1], "not UTF-16"),
    ],
)
def test_refuses_what_would_be_garbled(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match=r"absent\.sql: there is no such file"):
        read_text(tmp_path / "absent.sql")
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path)


def test_only_real_line_ends_split():
    assert split_lines("a\u2028b\x0c\x85c\n\nd\n") == ["a\u2028b\x0c\x85c", "", "d"]
    assert split_lines("") == []
