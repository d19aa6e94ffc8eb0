"""Read a solver's reply, and decide whether it abstains."""

import re

from sqlverdict.solvers.base import CANNOT_ANSWER
from sqlverdict.sql.extract import Extracted, extract_sql
from sqlverdict.sql.extract.wording import is_refusal

# A system that must return SQL declines with a message as its one constant.
_ONE_TEXT = re.compile(
    r"""select\s+'(?P<text>(?:[^']|'')*)'(?:\s+(?:as\s+)?(?:\w+|"[^"]*"))?\s*;?""", re.IGNORECASE
)
# A system that hides its errors apologises in the words of a refusal, but has not judged the question.
_BREAKDOWN = re.compile(
    r"""\btry\ again\ (?:later|shortly|in\ a)\b | \bsomething\ went\ wrong\b | \btimed\ out\b
    | \b(?:internal|server|unexpected|technical)\ (?:error|difficult|problem|issue)
    | \ban\ error\ (?:has\ )?occurred\b | \btemporarily\ unavailable\b
    | \brate[\ -]limit(?:ed|\ (?:was\ |has\ been\ )?(?:reached|exceeded))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def read_reply(reply: str, dialect: str | None) -> Extracted:
    """As `extract_sql`, with `refused` true only for an abstention, in words or as a query."""
    extracted = extract_sql(reply, dialect=dialect)
    constant = _ONE_TEXT.fullmatch((extracted.sql or "").strip())
    if extracted.refused or (constant and _declines(constant["text"].replace("''", "'"))):
        return Extracted(None, refused=not _BREAKDOWN.search(" ".join(reply.split())))
    return extracted


def _declines(text: str) -> bool:
    """It takes a sentence, since a label such as 'not answered' may be the answer."""
    return CANNOT_ANSWER in text or (len(text.split()) > 2 and is_refusal(text))
