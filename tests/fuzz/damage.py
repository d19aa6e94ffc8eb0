"""Ways to damage a valid file. Set SQLVERDICT_FUZZ_TIMES=50 to search that many times longer."""

import copy
import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_TIMES = int(os.environ.get("SQLVERDICT_FUZZ_TIMES", "1"))
_PIECES = [
    *(bytes([each]) for each in b"\0\n\r\t \"'\\,;:|-#&*!?%@[]{}<>~.0\xff"),
    *rb"\ud800 \udc00 \u0000 \U99999999 \x &a *a <<:".split(),
    *b"null true NaN -Infinity 1e999999999 1e-999999999".split(),
    *(each.encode(errors="surrogatepass") for each in "\ufeff\u2028\x85\ud800\u00b2\u0663"),
    b"\n---\n",
    b"9" * 5_000,
    b"[" * 2_000,
    b"(" * 2_000,
    b'{"a":' * 2_000,
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    0.5,
    10**400,
    float("nan"),
    "",
    "x",
    "\0\ud800",
    [],
    [None],
    [[]],
    {},
    {"a": 1},
]
_REMOVED = object()


def seeded(examples):
    return settings(
        max_examples=examples * _TIMES,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def damaged_bytes(draw, valid):
    """With a few spans, or words, replaced by something awkward or by another part of the file."""
    random, data = draw(st.randoms(use_true_random=True)), valid
    for _ in range(random.choice([1, 1, 2, 3])):
        start = end = random.randint(0, len(data))
        if random.random() < 0.5:
            end += random.choice([0, 0, 1, 5, 30, len(data)])
        else:
            while data[start - 1 : start].isalnum():
                start -= 1
            while data[end : end + 1].isalnum():
                end += 1
        elsewhere = valid[random.randrange(len(valid)) :][: random.randrange(40)]
        data = data[:start] + random.choice([b"", elsewhere, *random.choices(_PIECES, k=4)]) + data[end:]
    return data


@st.composite
def damaged_value(draw, valid):
    """A JSON value with one part removed, or replaced by a value of another kind."""
    random, value = draw(st.randoms(use_true_random=True)), copy.deepcopy(valid)
    parent, key = random.choice(list(_places(value)))
    parent[key] = random.choice([_REMOVED, *ODD_VALUES])
    if parent[key] is _REMOVED:
        del parent[key]
    return value


def _places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])
