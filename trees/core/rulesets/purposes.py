"""What a policy is likely to be for, when nobody has said."""

import re

from trees.core.data.roles import Roles
from trees.core.rulesets.goal import Purpose

_WISHED_FOR = re.compile(r"respon|conver[ts]|purchas|bought|(?<!un)subscri|click|响应|回应|转化|购买", re.I)


def likely_purpose(roles: Roles) -> Purpose | None:
    """Nobody wants to decline those who respond. A payoff table says for itself what it is for."""
    if roles.payoff:
        return None
    return "targeting" if _WISHED_FOR.search(roles.target) else "declining"
