"""Read a schema file of either sort: DDL, or a benchmark's tables.json."""

import json
import re
from os import PathLike

from sqlverdict.errors import InputError
from sqlverdict.files.text import read_text
from sqlverdict.schema.ddl import read_ddl
from sqlverdict.schema.model import Schema
from sqlverdict.schema.tables_json import read_tables_json
from sqlverdict.sql.dialects import dialect_name


def load_schemas(path: str | PathLike[str], dialect: str | None = None) -> Schema | dict[str, Schema]:
    """One schema from DDL, or one for each db_id from a tables.json. The content decides which."""
    dialect, text = dialect_name(dialect), read_text(path)
    try:
        if re.match(r"\s*[\[{]", text):
            data = json.loads(text)
            return read_tables_json([data] if isinstance(data, dict) else data)
        return read_ddl(text, dialect)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path=path, line=error.lineno) from None
    except RecursionError:
        raise InputError("it nests too deeply to be read", path=path) from None
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
