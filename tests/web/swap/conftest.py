"""A table of applications with money, and rule sets on it."""

import numpy as np
import pytest

from tests.core.swap.test_swap import ROLES, applications
from trees.core.data.conditions import Condition
from trees.core.validation import Validation
from trees.services.library.source import Source
from trees.services.rules import rule_sets
from trees.services.tables.roles import set_roles

FRAME = applications().round(3).astype({"bad": "Int64"})
FRAME["past"] = np.where(FRAME.y > 0.7, "R", "A")


@pytest.fixture
def table(add_table):
    set_roles(table := add_table(FRAME.to_csv(index=False)), ROLES)
    return table


@pytest.fixture
def make_rules(table, owner):
    def make_rules(column, cut, **validation):
        policy = rule_sets.Policy((((Condition.of(column, (cut, np.inf)),), "decline"),), "accept")
        source = Source(table.current, ROLES, Validation.of(**validation))
        return rule_sets.create(policy, source, user=owner.user, summary="Written")

    return make_rules


@pytest.fixture
def rules(make_rules):
    return make_rules("x", 0.8)
