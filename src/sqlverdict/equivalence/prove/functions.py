"""The functions that the prover knows. Any other may be an aggregate, volatile, or return a set."""

SCALARS = frozenset(
    """ABS ACOS ADD_MONTHS AGE ASCII ASIN ATAN ATAN2 BTRIM CEIL CEILING CHAR CHAR_LENGTH CHARINDEX CHR
    COALESCE CONCAT CONCAT_WS CONTAINS COS CURDATE DATE DATE_ADD DATE_DIFF DATE_FORMAT DATE_PART DATE_SUB
    DATE_TRUNC DATEADD DATEDIFF DATEPART DATETIME DAY DAYNAME DAYOFMONTH DAYOFWEEK DEGREES DIV0 ENDS_WITH
    EXP FLOOR GETDATE GREATEST HEX HOUR IF IFF IFNULL IIF INITCAP INSTR ISNULL JULIANDAY LAST_DAY LEAST LEFT
    LEN LENGTH LN LOG LOG10 LOG2 LOWER LPAD LTRIM MAKE_DATE MD5 MINUTE MOD MONTH MONTHNAME NOW NULLIF NVL PI
    POW POWER PRINTF QUARTER RADIANS REGEXP_EXTRACT REGEXP_LIKE REGEXP_REPLACE REPEAT REPLACE REVERSE RIGHT
    ROUND RPAD RTRIM SAFE_DIVIDE SECOND SIGN SIN SPLIT_PART SQRT STARTS_WITH STRFTIME STRPOS STRPTIME SUBSTR
    SUBSTRING TAN TIME TIMESTAMP_TRUNC TO_CHAR TO_DATE TO_TIMESTAMP TODAY TRANSLATE TRIM TRUNC TYPEOF UNICODE
    UNIXEPOCH UPPER WEEK YEAR""".split()
)
ORDER_DEPENDENT_AGGREGATES = frozenset("ANY_VALUE ARRAY_AGG FIRST GROUP_CONCAT LAST LIST STRING_AGG".split())
AGGREGATES = ORDER_DEPENDENT_AGGREGATES | frozenset(
    """AVG BOOL_AND BOOL_OR COUNT COUNT_IF COUNTIF FILTER MAX MEDIAN MIN STDDEV STDDEV_POP STDDEV_SAMP SUM
    TOTAL VAR_POP VAR_SAMP VARIANCE""".split()
)
"""FILTER stands for any aggregate that has that clause."""
RANKINGS = frozenset("CUME_DIST DENSE_RANK PERCENT_RANK RANK".split())
"""Window functions that give tied rows one value."""
WINDOW_FUNCTIONS = RANKINGS | frozenset("FIRST_VALUE LAG LAST_VALUE LEAD NTH_VALUE NTILE ROW_NUMBER".split())
COLLATING = frozenset({"NULLIF", "GREATEST", "LEAST", "MIN", "MAX", "IN LIST", "BETWEEN", "CASE OF"})
"""Their answer depends on a collation that the term does not spell out."""

_SYNONYMS = {
    "IFNULL": ("COALESCE", {"sqlite", "duckdb", "snowflake", "bigquery"}),
    "SUBSTRING": ("SUBSTR", {"sqlite", "duckdb", "mysql", "snowflake", "bigquery"}),
    "IIF": ("CASE", {"sqlite", "tsql"}),
    "IF": ("CASE", {"sqlite", "duckdb", "bigquery", "trino"}),
    "IFF": ("CASE", {"snowflake"}),
}


def usual_name(name: str, dialect: str) -> str:
    """Sound where the engine defines one function as the other. MySQL types IFNULL and IF its own way."""
    usual, dialects = _SYNONYMS.get(name, (name, ()))
    return usual if dialect in dialects else name
