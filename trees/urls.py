from trees.views import jobs, refit
from trees.views.accounts import teams, users
from trees.views.bins import column, cross, ranking, stability, start
from trees.views.bins import quality as bins_quality
from trees.views.deliver import exports, report, segments
from trees.views.fidelity import tab as fidelity
from trees.views.guides import files as guide_files
from trees.views.library import about, history, home, rounding, sharing, trash
from trees.views.money import leaves, payoffs
from trees.views.monitor import querying, watching
from trees.views.rules import editing, finding, listing, overview, rows, trade_off, unusual
from trees.views.scorecard import card, case, cut_off
from trees.views.scorecard import quality as card_quality
from trees.views.scorecard import start as card_start
from trees.views.swap import comparing, in_force, side_by_side
from trees.views.tables import charts, columns, deriving, formulas, goals, population, reading, versions
from trees.views.tree import canvas, diff, edits, fitting, panels, quality

_PAGES = (
    *(jobs, teams, users),
    *(about, history, home, rounding, sharing, trash),
    *(charts, columns, deriving, formulas, goals, population, reading, versions),
    refit,
    *(canvas, diff, edits, fitting, panels, quality),
    *(bins_quality, column, cross, ranking, stability, start),
    *(editing, finding, listing, overview, rows, trade_off, unusual),
    *(card, case, card_quality, card_start, cut_off),
    *(fidelity, guide_files),
    *(leaves, payoffs),
    *(comparing, in_force, side_by_side),
    *(exports, report, segments),
    *(querying, watching),
)
urlpatterns = [pattern for module in _PAGES for pattern in module.urlpatterns]
