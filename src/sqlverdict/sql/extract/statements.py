"""Where SQL starts and ends in a reply, minding its strings and comments."""

import re
from functools import cache

from sqlverdict.errors import QueryError
from sqlverdict.sql.dialects import get_dialect
from sqlverdict.sql.extract import wording
from sqlverdict.sql.extract.wording import OTHER_VERBS, QUERY_WORDS, is_code, is_prose, line_at
from sqlverdict.sql.query import Query

REASONING_TAGS = "think|thinking|thought|reasoning|scratchpad"
ANSWER_TAGS = "sql|sql_query|query|answer|final_answer|final_sql|solution"

_MARKUP = (
    rf"```+|^[ \t]*+~~~+|</?(?:{REASONING_TAGS}|{ANSWER_TAGS})>|<\|\w+\|>|</s>|\[/SQL\]|\bSQL[ ]?Result:"
)
# A fence or a tag at the very end of a comment is the reply's, not the comment's.
_LINE_COMMENT = r"--(?:(?!(?:```|</\w{1,20}>|<\|\w{1,20}\|>)[ \t\r]*+$)[^\n])*+"
_TRAILING_COMMENT = re.compile(rf"[ \t]*+{_LINE_COMMENT}", re.MULTILINE)
_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|--[^\n]*+|/\*.*?(?:\*/|\Z))*+", re.DOTALL)
_FIRST_WORD = re.compile(rf"[(\s]*+(?P<word>(?P<query>{QUERY_WORDS})|{OTHER_VERBS})\b", re.IGNORECASE)
_SENTENCE_BREAK = re.compile(r"(?<=;) |\. (?=[A-Z][a-z]* )")
_LABEL = re.compile(r"[*\w ]{1,40}:[*]*+ ")
_UNFINISHED = re.compile(
    r"(?:[,(=+|]|\b(?:select|distinct|from|where|and|or|on|by|join|as|union|all|when|then|else|having))\Z",
    re.IGNORECASE,
)


@cache
def _tokens(dialect: str) -> re.Pattern[str]:
    """Finds what ends a statement, and steps over what only seems to."""
    has_escapes = "\\" in get_dialect(dialect).tokenizer_class.STRING_ESCAPES
    character = r"(?:[^'\\{0}]|\\.)" if has_escapes else "[^'{0}]"
    one_line, any_lines = character.format(r"\n"), character.format("")
    # An unclosed quote must not pair up with an apostrophe in the prose below it.
    return re.compile(
        rf"""(?P<markup>{_MARKUP})
        | (?P<comment> {_LINE_COMMENT} | /\*.*?(?:\*/|\Z) )
        | '{one_line}*+' | '{any_lines}*+'(?!\w) | \\. | "[^"\n]*+" | `[^`\n]++`(?!``(?!`))
        | (?<![\w$])\$(?P<tag>[a-z_]*+)\$.*?(?:\$(?P=tag)\$|\Z)
        | [()\n] | ;++ | \.(?=[ ]+\w)""",
        re.IGNORECASE | re.VERBOSE | re.DOTALL | re.MULTILINE,
    )


def skip_comments(text: str, position: int = 0) -> int:
    match = _SPACE_AND_COMMENTS.match(text, position)
    return match.end() if match else position


def starts_statement(text: str, position: int = 0) -> bool:
    """Does SQL start here, rather than a sentence such as "Select the oldest" or "With this query"?"""
    first = _FIRST_WORD.match(text[position : position + wording.LINE_SAMPLE])
    if not first:
        return False
    word, position = first["word"], position + first.start("word")
    line = line_at(text, position)
    if word.isupper():  # what follows on the line may be a sentence of its own
        line = _SENTENCE_BREAK.split(line, maxsplit=1)[0]
    if wording.CTE.match(text, position):
        return True
    if is_prose(line) or (wording.has_english(line) and line.rstrip().endswith((".", ":"))):
        return False
    if first["query"] and word.lower() != "with":
        return word.isupper() or not wording.has_english(line)
    if word.isupper() or wording.WRITE.match(text, position):
        return not wording.has_english(line) or line.rstrip().endswith(";")
    return line.rstrip().endswith(";")


def as_query(text: str, dialect: str) -> Query | None:
    """The text as one query, if intake accepts it. Intake would take a fence for a quoted name."""
    try:
        query = Query(text, dialect)
    except QueryError:
        return None
    return None if has_markup(text, dialect) else query


def block_end(text: str, start: int, closer: str, dialect: str) -> tuple[int, int]:
    """The span of the fence or tag that closes a block of SQL, or the end of the text."""
    for token in _tokens(dialect).finditer(text, start):
        if markup := token["markup"]:
            markup = markup.strip().lower()
            if markup.startswith(closer):
                return token.span()
            if markup.startswith(("</", "<|", "sql")):
                return token.start(), token.start()
    return len(text), len(text)


def has_markup(text: str, dialect: str) -> bool:
    return any(token["markup"] for token in _tokens(dialect).finditer(text))


def statement_end(text: str, start: int, dialect: str) -> int:
    """Where unfenced SQL gives way to prose. Further statements are part of it."""
    depth, position = 0, start
    tail = ""  # the end of the last code, without comments
    judged = start  # lines that start before this are known to belong
    for token in _tokens(dialect).finditer(text, start):
        tail = (tail + " " + text[position : token.start()]).rstrip()[-20:]
        position, found = token.end(), token[0][-1]
        if token["markup"]:
            return token.start()
        if token["comment"]:
            continue
        if len(token[0]) > 1 and not token[0].startswith(";"):
            tail += "_"  # something quoted
            continue
        if found == ".":
            rest = line_at(text, position).lstrip()
            if depth <= 0 and rest[:1].isupper() and wording.has_english(rest):
                return token.start()
        elif found in (";", "\n") and position > judged:
            judged = skip_comments(text, position)
            if found == ";" or tail.endswith(";"):
                if not _is_another_statement(text, position, judged):
                    comment = _TRAILING_COMMENT.match(text, position)
                    return comment.end() if comment else position
                judged += len(line_at(text, judged))
            elif depth <= 0 and not _UNFINISHED.search(tail) and _prose_follows(text, judged):
                return token.start()
        depth += (found == "(") - (found == ")")
        if found != "\n":
            tail += found
    return len(text)


def statement_start(text: str, floor: int, found: int) -> int:
    """Go back from a keyword over comments, and over any code that the keyword is only a part of."""
    start = end = found
    only_comments, in_code = True, False
    while end > floor:
        line_start = max(text.rfind("\n", floor, end - 1) + 1, floor)
        line = text[line_start:end].strip()
        if line.endswith("*/"):
            opener = text.rfind("/*", floor, end)
            if opener < 0:
                break
            line_start, line = opener, "--"
        if line.startswith("--") and line != "---":
            start = line_start if only_comments or in_code else start
        elif not line:
            in_code = False
        elif is_prose(line) or line.endswith(":"):
            after_colon = text.rfind(": ", line_start, end) + 2
            if label := _LABEL.match(text, line_start, end):
                after_colon = label.end()
            rest = text[after_colon:end].strip() if after_colon > 1 else ""
            is_comment = rest.startswith("--") and only_comments
            if is_comment or is_code(rest) or (rest and in_code and not is_prose(rest)):
                start = after_colon
            break
        else:
            only_comments, in_code = False, in_code or is_code(line)
            start = line_start if in_code else start
        end = line_start
    return start


def skip_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _is_another_statement(text: str, semicolon_end: int, start: int) -> bool:
    line = line_at(text, start)
    if start == len(text) or starts_statement(text, start) or wording.WRITE.match(text, start):
        return not is_prose(line)
    if is_prose(line) or wording.has_english(line):
        return False
    return is_code(line) or bool(wording.KEYWORD.match(line)) or "\n" not in text[semicolon_end:start]


def _prose_follows(text: str, start: int) -> bool:
    line = line_at(text, start)
    if not is_prose(line):
        return False
    # A remark between two clauses spoils the query. Cutting there would leave a different, valid one.
    following = line_at(text, start + len(line) + 1)
    is_remark = wording.CLAUSE.match(following) and not wording.has_english(following)
    return not is_remark or is_prose(following) or following.endswith(".") or line.rstrip().endswith(":")
