"""One language for derived columns, exclusions and payoffs. No text is ever run as code.

`words` cuts the text up, sqlglot finds its structure, `building` and `checking` turn that into `nodes`,
and `evaluation` computes them.
"""

from trees.core.data.formula.nodes import FormulaError, Type
from trees.core.data.formula.parsing import Formula, parse
from trees.core.data.formula.words import names_in, quoted, written

__all__ = ["Formula", "FormulaError", "Type", "names_in", "parse", "quoted", "written"]
