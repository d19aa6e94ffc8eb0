"""Does a line read as prose, as SQL or as a refusal?

Each test needs evidence for its answer. A line with a typo is neither prose nor a refusal, so it stays
with its query.
"""

import re

LINE_SAMPLE = 300
"""A line is judged by its start, which keeps the whole scan linear."""

QUERY_WORDS = "select|with|selec|selet|selct|slect|seelct|selcet|selectt"
OTHER_VERBS = (
    "alter|analyze|attach|begin|call|checkpoint|commit|copy|create|declare|delete|describe|detach|drop|exec"
    "|execute|explain|export|grant|insert|install|load|merge|pragma|reindex|replace|revoke|rollback|set|show"
    "|truncate|update|use|vacuum"
)
_CLAUSE_WORDS = (
    "all|and|as|asc|between|by|case|cross|desc|distinct|else|end|except|exists|fetch|filter|for|from|full"
    "|group|having|in|inner|intersect|into|is|join|left|like|limit|natural|not|null|offset|on|or|order|outer"
    "|over|partition|qualify|returning|right|then|union|using|values|when|where|window"
)
_KEYWORDS = f"{QUERY_WORDS}|{OTHER_VERBS}|{_CLAUSE_WORDS}"
_NAME = r"""(?:"[^"\n]{1,99}"|`[^`\n]{1,99}`|[\w.\[\]]{1,99})"""

WRITE = re.compile(
    rf"""\b(?: (?:insert|replace|merge)\s+(?:or\s+\w+\s+)?into | delete\s+from | truncate\s+table
    | update\s+{_NAME}\s+set
    | (?:create|drop|alter)\s+(?:(?:or|replace|temp|temporary|unique|materialized)\s+){{0,3}}
      (?:table|view|index|schema|database|trigger|function|macro) )\b""",
    re.IGNORECASE | re.VERBOSE,
)
CTE = re.compile(
    rf"with\s+(?:recursive\s+)?{_NAME}\s*+(?:\([^()]{{0,999}}\)\s*+)?as\s*+(?:(?:not|materialized)\s*+){{0,2}}\(",
    re.IGNORECASE,
)
KEYWORD = re.compile(rf"(?:{_KEYWORDS})\b", re.IGNORECASE)
CLAUSE = re.compile(r"\s*(?:from|where|join|left|inner|group by|order by|having|limit|union|and|or)\b", re.I)

_QUOTED_OR_COMMENT = re.compile(r"""(?<!\w)'[^']*'|"[^"]*"|`[^`]*`|/\*.*?(?:\*/|$)|--\s.*|(?<!-)--\w.*""")
_MARKDOWN = re.compile(
    r"#{1,6} |\*\*\w|[-*•] +(?:\*\*|[A-Z][a-z]+ [a-z]+ )|\d+[.)] +[A-Z*]|\|[^|]|\+--|---+$"
)
_LABEL = re.compile(r"[A-Z][\w ]{0,40}:(?:\s|\*|$)|Explanation$|(?:Returns|Query|Note) [a-z]+ [a-z ]+$")
_ENGLISH = re.compile(
    rf"""(?<![\w.])(?: (?:the|your|these|those)\s+(?!(?:from|as|on|where|join)\b)[a-z_]
    | (?:this|that|it|we|you|here|there|which|will|would|should|can|me|please|because|are|to)
      \s+(?!(?:{_KEYWORDS}|second|minute|hour|day|month)\b)[a-z]
    | (?:this|that|it|here|there)\s+is\s+(?!not\b|null\b|true\b|false\b|distinct\b)
    | (?:i|it|that|here|there|let|we|you|can|don|doesn|isn)['\u2019](?:s|t|m|ll|re|ve|d)\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE = re.compile(r"[(¿¡]?[^\W\d_a-z][^\W\d_A-Z]*[ ,!.].*(?<=[.!?:)])|\w+[.!]")
_OPERATOR = re.compile(r"[=<>]|\w\(")
_UNSPACED_SCRIPT = re.compile("[\u3002\uff0c\uff1a\uff01]")
_CODE = re.compile(
    r"""\b(?:from|into|join|where|table|view)\s+\S | \b(?:union|intersect|except)\b | \bas\s*(?:\(|$)
    | [(;]$ | \(\s*select\b | ^explain\b""",
    re.IGNORECASE | re.VERBOSE,
)
_REFUSAL = re.compile(
    r"""(?:can_?not|can't|un|not)[_ -]?(?:be[_ ])?answer(?:able|ed)?\b
    | \b(?:cannot|can\ not|can't|couldn't|could\ not|unable\ to|not\ able\ to|won't|will\ not
        |(?:not\ |n't\ |im)possible\ to|no\ way\ to)
      \s+(?:\w+\s+){0,2}?(?:answer|determin|generat|writ|provid|help|assist|creat|construct|produc|fulfil|find
        |retriev|comput|calculat|deriv|do\b|done|comply|quer|run|perform|delet|modif|predict|tell)
    | \bi(?:\ cannot|\ can't|\ am\ unable|'m\ unable|\ must\ decline|\ refuse|\ (?:do\ not|don't)\ know)\b
    | \bno\ such\ (?:data|table|column|information|field)
    | \b(?:there\ (?:is|are)|there's|has|have|contains?|holds?)\ no\s+(?:\w+\s+){0,3}?
      (?:data|tables?|columns?|information|fields?)\b
    | \b(?:schema|database|tables?|data|i)\s+(?:\w+\s+)?(?:does|do)(?:\ not|n't)\s+
      (?:contain|have|include|hold|store|track|provide|exist)
    | \b(?:not\ enough|insufficient)\ (?:information|data|context)
    | \bnot\ (?:available|present|stored)\ in\ (?:the|this)\s+(?:\w+\s+)?(?:schema|database|data|tables?)
    | \b(?:out\ of|outside|beyond)\ (?:the\ )?scope\b""",
    re.IGNORECASE | re.VERBOSE,
)
# An answer that holds back only a detail, as in "Yes, it will rain. I cannot say how much."
_HEDGED_ANSWER = re.compile(
    r"""(?:yes,?\ (?!i\b|but\b|sorry\b)|the\ answer\ is\ (?!not\b|un))[^.!;]{1,200}?[.!;,]
    \ (?:(?:but|though)\ )?i\ (?:cannot|can't)\ (?:say|tell)(?:\ you)?(?:\ exactly)?
    \ (?:how\ \w+|when|where|why|which|more)(?:\ exactly)?(?:[.!]|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_DECLINES = re.compile(
    r"^[ \t*`#]*+(?:\w++:[ *`]*+)?CANNOT_ANSWER[*`]*+[ \t\r]*+(?:$|[.:(\u2013\u2014-])", re.M
)
_SUPPOSES = re.compile(r"\b(?:if|would|were|assuming|suppos\w++|hypothetical\w*+|imagine)\b", re.IGNORECASE)
_RETRACTS = re.compile(
    r"\b(?:wait|actually|correction|on (?:reflection|second thought)|my mistake|i was wrong|after all"
    r"|can be answered|i can answer)\b",
    re.IGNORECASE,
)


def line_at(text: str, start: int) -> str:
    return text[start : start + LINE_SAMPLE].partition("\n")[0]


def has_english(line: str) -> bool:
    """Words that sentences have and queries do not."""
    return bool(_ENGLISH.search(_bare(line)))


def is_prose(line: str) -> bool:
    line = _bare(line)
    if _MARKDOWN.match(line) or _LABEL.match(line) or _UNSPACED_SCRIPT.search(line):
        return True
    if keyword := KEYWORD.match(line):
        if not keyword[0].istitle():
            return False
        return bool(
            _ENGLISH.search(line) or (line.endswith((".", "!", "?", ":")) and not _OPERATOR.search(line))
        )
    if _ENGLISH.search(line):
        return line[0].isupper() or not _OPERATOR.search(line)
    return line.endswith((".", "!", "?", ":", ".)")) and bool(_SENTENCE.fullmatch(line)) and "=" not in line


def is_code(line: str) -> bool:
    if is_prose(line) or has_english(line) or " | " in line:  # bars draw a table of results
        return False
    return bool(_CODE.search(_bare(line)))


def is_refusal(text: str) -> bool:
    text = " ".join(text.replace("\u2019", "'").split())
    if hedged := _HEDGED_ANSWER.match(text):
        text = hedged[0].lower().rpartition("i can")[0] + text[hedged.end() :]
    return bool(_REFUSAL.search(text))


def only_supposes(text: str, sql: str) -> bool:
    """Does the text declare CANNOT_ANSWER, and show the query only as what other data would allow?"""
    before, found, after = text.rpartition(sql)
    words = f"{before}\n{after}"
    declared = _DECLINES.search(words) if found else None
    return bool(declared and _SUPPOSES.search(before) and not _RETRACTS.search(words, declared.end()))


def _bare(line: str) -> str:
    """The line with its comments gone and each quoted part as one name."""
    return _QUOTED_OR_COMMENT.sub(lambda part: "" if part[0][0] in "-/" else "_", line[:LINE_SAMPLE]).strip()
