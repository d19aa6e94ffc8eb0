"""From the name of a type to its family."""

import re
from functools import lru_cache

from sqlverdict.schema.model import Kind

_NAMES = {
    Kind.INTEGER: """int integer tinyint smallint mediumint bigint hugeint byteint uint uinteger utinyint
        usmallint ubigint uhugeint bignum varint long short serial smallserial bigserial year""",
    Kind.DECIMAL: "decimal dec numeric number bignumeric bigdecimal money smallmoney",
    Kind.FLOAT: "float real double binary_float binary_double",
    Kind.TEXT: """text char character varchar nchar nvarchar national ntext string bpchar citext name clob
        nclob tinytext mediumtext longtext fixedstring enum""",
    Kind.BOOLEAN: "bool boolean logical",
    Kind.DATE: "date",
    Kind.TIME: "time timetz time_ns",
    Kind.TIMESTAMP: """timestamp timestamptz timestampntz timestampltz timestamp_tz timestamp_ntz
        timestamp_ltz timestamp_s timestamp_ms timestamp_us timestamp_ns datetime smalldatetime
        datetimeoffset""",
    Kind.INTERVAL: "interval",
    Kind.BINARY: "blob bytea bytes binary varbinary tinyblob mediumblob longblob raw image",
    Kind.UUID: "uuid uniqueidentifier",
    Kind.JSON: "json jsonb variant super",
    Kind.LIST: "array list",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_SQLITE_AFFINITIES = (
    ("int", Kind.INTEGER),
    ("char|clob|text", Kind.TEXT),
    ("blob", Kind.BINARY),
    ("real|floa|doub", Kind.FLOAT),
)


@lru_cache(maxsize=1024)
def kind_of(type_name: str, dialect: str) -> Kind:
    name = type_name.strip().lower()
    if dialect == "sqlite":
        return _sqlite_kind(name)
    if re.search(r"(?:\[\d*\]| array)$", name):
        return Kind.LIST
    name = re.sub(r'^(?:(?:nullable|lowcardinality)\(|pg_catalog\.|public\.|["`\[])+', "", name)
    if dialect in ("tsql", "fabric") and (head := _head(name)) in ("bit", "timestamp"):
        return Kind.BOOLEAN if head == "bit" else Kind.BINARY
    if dialect == "mysql" and _head(name) == "bit":
        return Kind.INTEGER
    return _KINDS.get(_head(name), Kind.OTHER)


def _head(name: str) -> str:
    """The first word, less the width in int8, float64 or varchar2."""
    return re.split(r"\W", name, maxsplit=1)[0].rstrip("0123456789")


def _sqlite_kind(name: str) -> Kind:
    for pattern, kind in _SQLITE_AFFINITIES:
        if re.search(pattern, name):
            return kind
    if name in ("", "any"):
        return Kind.OTHER
    # Every other name has numeric affinity, which keeps what is no number as it is. So the name says more.
    return _KINDS.get(_head(name), Kind.DECIMAL)
