"""Split a script as a warehouse does: keys are recorded, and only NOT NULL is enforced."""

import sqlglot
from sqlglot import exp

from sqlverdict.schema import read_ddl


def split_script(script, dialect):
    """The schema that the script declares, and its statements without their keys and checks."""
    trees = [tree for tree in sqlglot.parse(script, dialect) if tree]
    kinds = (exp.PrimaryKey, exp.ForeignKey, exp.ColumnConstraint, exp.UniqueColumnConstraint)
    for tree in trees:
        for node in list(tree.find_all(*kinds)):
            if not isinstance(node.args.get("kind"), exp.NotNullColumnConstraint):
                node.pop()
    return read_ddl(script, dialect), trees
