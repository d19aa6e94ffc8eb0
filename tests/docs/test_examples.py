"""The programs and the notebook in examples/ show what they say they do."""

import json
import runpy
import sqlite3

import pytest

from tests.docs.pages import ROOT, links

EXAMPLES = ROOT / "examples"
SHOWS = {
    "quickstart.py": ["fragile (tested)", "[ERROR] null_semantics", "[('Chen',)]", "verdict: EQUIVALENT"],
    "agent_loop.py": ["schema_existence", "join_fan_out", "Attempt 3, verified", "Answer: [(140,)]"],
    "compliance_gateway.py": [
        "rows: [(45,)]",
        "requires a filter on payments.paid_on",
        "PII_ACCESS: 'email'",
        "violates the invariant",
        "DELETE is not a read-only query",
        "{'rejected': 3, 'delivered': 1, 'review': 1}",
        "The chain is valid: True",
        "line 3 was altered",
    ],
}


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_a_program_runs_and_leaves_no_file(name, folder, capsys):
    _close_databases(runpy.run_path(str(EXAMPLES / name), run_name="__main__"))
    output = capsys.readouterr().out
    assert [text for text in SHOWS[name] if text not in output] == [], output
    assert list(folder.iterdir()) == []


def test_the_notebook_prints_what_it_has_saved(folder, capsys):
    notebook, names = json.loads((EXAMPLES / "right_by_luck.ipynb").read_text()), {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
            assert capsys.readouterr().out == "".join("".join(each["text"]) for each in cell["outputs"])
    assert names["verdict"].outcome == "fragile"
    _close_databases(names)


def test_the_list_of_examples_is_whole():
    listed = {link.split("/")[0] for link in links(EXAMPLES / "README.md")}
    present = {path.name for path in EXAMPLES.glob("[a-z]*")}
    assert present - listed == set()


def _close_databases(names):
    for value in names.values():
        if isinstance(value, sqlite3.Connection):
            value.close()
