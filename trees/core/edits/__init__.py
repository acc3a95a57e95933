"""The edits that pages make by hand, as typed actions for the API and the command line."""

from typing import get_args

from trees.core.edits import bins, cards, rules, trees
from trees.core.edits.action import Action, Fitted, Round

AnyAction = (
    trees.Split
    | trees.Prune
    | trees.Regrow
    | trees.NameLeaf
    | rules.AddRule
    | rules.ChangeRule
    | rules.MoveRule
    | rules.RemoveRule
    | bins.Cuts
    | bins.Snap
    | bins.Merge
    | bins.Move
    | bins.Rename
    | bins.BinAgain
    | bins.AddCross
    | bins.RuleTerm
    | bins.Drop
    | bins.Keep
    | bins.Choose
    | cards.Add
    | cards.Points
    | cards.FitPoints
    | cards.Reason
    | cards.Rescale
    | Round
)
ACTIONS: dict[str, type[Action]] = {kind.model_fields["action"].default: kind for kind in get_args(AnyAction)}

__all__ = ["ACTIONS", "Action", "AnyAction", "Fitted"]
