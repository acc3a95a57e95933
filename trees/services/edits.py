"""Applying a typed action to a stored model, through the services that its pages use."""

from trees import storage
from trees.core.edits import Action, bins, cards, rules, trees
from trees.core.edits.action import Round
from trees.core.models.rules.model import RuleSet
from trees.core.models.scorecard.model import Scorecard
from trees.core.models.tree.model import Tree
from trees.models import Job, Revision, User
from trees.services import rounding
from trees.services.bins import bin_edits, crosses
from trees.services.bins.bin_edits import BinEditor, bins_of
from trees.services.bins.crosses import CrossEditor
from trees.services.library import revisions
from trees.services.library.source import Source
from trees.services.rules import set_edits
from trees.services.scorecard import card_edits
from trees.services.tree import editing


def apply(base: Revision, action: Action, *, user: User) -> Job | None:
    """Makes the next revision, or starts the job that will."""
    action.check_suits(kind := base.model.kind)
    revisions.check_latest(base, base.model.current)
    if isinstance(action, Round):
        rounding.apply(base, action.share, user=user)
    elif kind == Tree.kind:
        return _of_tree(base, action, user)
    elif kind == RuleSet.kind:
        _of_rules(base, action, user)
    elif action.kinds == (Scorecard.kind,):
        _of_card(base, action, user)
    else:
        _of_bins(base, action, user)
    return None


def _of_tree(base: Revision, action: Action, user: User) -> Job | None:
    tree = storage.content_of(base, Tree)
    match action:
        case trees.Split(node=node, keep_below=keep_below):
            proposal = action.proposal(editing.editor_of(base))
            editing.split(base, node, proposal, keep_below=keep_below, user=user)
        case trees.Prune(node=int(node)):
            editing.prune_at(base, trees.node_of(tree, node), user=user)
        case trees.Prune(leaves=int(leaves)):
            editing.choose_size(base, leaves, user=user)
        case trees.Prune():
            editing.prune_to_step(base, action.step(tree), user=user)
        case trees.NameLeaf(name=name):
            editing.name_leaf(base, action.leaf(tree), name, user=user)
        case trees.Regrow(node=node, depth=depth):
            return editing.start_regrow(base, trees.node_of(tree, node), depth, user=user)
    return None


def _of_rules(base: Revision, action: Action, user: User) -> None:
    own = storage.content_of(base, RuleSet)
    match action:
        case rules.AddRule():
            set_edits.add(base, [action.entry(own)], user=user)
        case rules.ChangeRule(when=""):
            set_edits.set_outcome(base, action.rule, action.outcome, user=user)
        case rules.ChangeRule():
            set_edits.rewrite(base, action.rule, action.entry(own), user=user)
        case rules.MoveRule():
            set_edits.move(base, action.rule, action.to, user=user)
        case rules.RemoveRule():
            set_edits.remove(base, action.rule, user=user)


def _of_card(base: Revision, action: Action, user: User) -> None:
    editor = card_edits.CardEditor(base)
    match action:
        case cards.Add(term=term):
            card_edits.add(editor, user=user, term=term)
        case cards.Points(term=term, points=points):
            card_edits.type_points(editor, user=user, term=term, bin=action.index(editor.card), points=points)
        case cards.FitPoints(term=term):
            card_edits.untype(editor, user=user, term=term)
        case cards.Reason(term=term, text=text):
            card_edits.reword(editor, user=user, term=term, text=text)
        case cards.Rescale():
            card_edits.rescale(editor, user=user, scale=action.scale(editor.card))


def _of_bins(base: Revision, action: Action, user: User) -> None:
    own = bins_of(base)
    match action:
        case bins.OfColumn():
            _of_column(BinEditor(base, own, action.binning(own)), action, user)
        case bins.AddCross() if cross := action.present(own):
            crosses.search_again(CrossEditor(base, own, cross), action.params, user=user)
        case bins.AddCross():
            crosses.add(base, action.first, action.second, action.params, user=user)
        case bins.RuleTerm():
            crosses.save_rule(base, action.term(own, Source.of(base).parts().training), user=user)
        case bins.Drop(term=term):
            kept = action.kept(own)
            if base.model.kind == Scorecard.kind:
                card_edits.drop(card_edits.CardEditor(base), user=user, term=term)
            else:
                bin_edits.keep_columns(base, kept, user=user)
        case bins.Keep():
            bin_edits.keep_columns(base, action.kept(own), user=user)
        case bins.Choose():
            if len(bin_edits.choose(base, action.params, user=user)) == len(own.decisions()):
                raise bins.none_passes()


def _of_column(editor: BinEditor, action: bins.OfColumn, user: User) -> None:
    match action:
        case bins.BinAgain():
            bin_edits.bin_again(editor, action.params, action.codes(editor.bins), user=user)
        case bins.Rename():  # which needs no rows
            bin_edits.change(editor, action.action, action.changed(editor.binning), user=user)
        case bins.Recut():
            bin_edits.change(editor, action.action, action.changed(editor.binning, editor.tally), user=user)
