import pytest

from tests.web.money.recount import PAYOFF, loans
from tests.web.test_api import Program
from trees.core.data.roles import Roles
from trees.services.tables.roles import set_roles

ROLES = {"target": "y", "weight": "w", "split_by": "part"}


@pytest.fixture
def frame():
    return loans()


@pytest.fixture
def table(add_table, frame):
    """Without money."""
    dataset = add_table(frame.to_csv(index=False))
    set_roles(dataset, Roles.of(**ROLES))
    return dataset


@pytest.fixture
def pay(table):
    """Gives the table its money, which models that were made before must follow."""

    def pay(**changes):
        set_roles(table, Roles.of(**ROLES | {"amount": "loan", "payoff": PAYOFF} | changes))

    return pay


@pytest.fixture
def tree(table, fit_tree):
    return fit_tree(table, algorithm="cart", max_depth=2)


@pytest.fixture
def api(editor):
    return Program(editor)
