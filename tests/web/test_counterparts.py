"""Whatever a page can build, the API and the commands can."""

import re
from importlib import import_module

from dtsite.cli import FILE_COMMANDS
from tests.web.test_routes import TABLE
from trees.core.edits import ACTIONS

# A page's route, then the API's, then the command. `edit:ACTION` is that action of both. A dash marks
# what only makes sense in a library: files are copied, kept and renamed without a command.
COUNTERPARTS = """
upload                  upload                  describe
add_sample              upload                  sample
reading                 read_again              describe --date-order
answer                  read_again              describe --date-order
original                version_file            -
version_file            version_file            -
versions                append_rows             append
append_batches          append_rows             append
undo_append             undo_append             -
table                   set_roles               fit --ignore
choose_target           set_roles               fit --target
roles                   set_roles               fit --special
money                   set_money               money --payoff
population              set_population          fit --exclude
derive                  derive_column           fit --derive
remove_derived          remove_derived_column   -
in_force                put_in_force            compare --champion-formula
guides                  upload_guide            extract
guide                   set_matches             extract --match
delete_guide            delete_guide            -
describe                describe_model          -
rename_item             describe_table          -
import_model            import_model            -
start_goal              fit_tree                fit --recommended
fit                     fit_tree                fit
bin                     bin_columns             bin
policy                  build_policy            policy
build_card              build_card              scorecard
classic_card            build_classic_card      scorecard --bins
find_unusual            find_unusual            unusual
trade_off               choose_point            policy --curve
trade_off_around        start_trade_off         policy --curve
mine                    mine                    mine
pick_mined              pick_mined              rules --pick
pick_rules              pick_nodes              rules --pick
budget_mined            budget_mined            rules --budget
budget_rules            budget_nodes            rules --budget
simplify                simplify                rules --simplify
use_card                use_card                rules --cut-off
leaf_outcomes           give_outcomes           outcomes
measure_rules           measure_rules           refit
refit                   refit                   refit
tree_bins               bins_from_tree          bin --tree
apply_bins              apply_bins              score
compare_learners        compare_learners        fit --learners
node_split              edit:split
node_prune              edit:prune
tree_prune              edit:prune
choose_size             edit:prune
node_regrow             edit:regrow
node_name               edit:name
round_cuts              edit:round
new_rule                edit:add_rule
edit_rule               edit:change_rule
change_rule             edit:change_rule,move_rule,remove_rule
bin_edit                edit:cuts,snap,merge,move,rename,bin_again
new_cross               edit:cross
cross_edit              edit:cross,drop
term_rule               edit:rule_term
keep_columns            edit:keep
choose_columns          edit:choose
card_edit               edit:add,drop,points,fit_points,reason,scale
undo                    undo                    -
redo                    redo                    -
restore                 restore                 -
publish                 publish                 export
new_link                new_link                -
revoke_link             revoke_link             -
copy_model              copy_model              -
report                  write_report            report
export_file             export                  export
verify                  verify                  verify
score                   score_file              score
answer_score            score_file              score --percent
segments                make_list               segments
node_rows_file          node_rows               score
swap_rows_file          swap_rows               compare --cell
job_file                job_file                -
cancel_job              cancel_job              -
monitor                 add_batch               monitor
monitor_recount         recount                 monitor
monitor_batch           change_batch            -
"""
BUILD_NOTHING = """
set_language login logout forgot_password sign_up reset_password setup join account change_password tokens
revoke_token new_team leave_team invite withdraw_invitation set_role remove_member rename_team delete_team
empty_trash delete_item restore_item comments delete_comment retry_job
formula preview_population preview_derived tree_nodes tree_case guide_file shared_file
"""
LINES = {name: rest for name, *rest in map(str.split, COUNTERPARTS.strip().splitlines())}


def test_every_post_and_download_of_a_page_has_a_counterpart():
    pages = {name: route for name, route in TABLE.items() if not name.startswith("api:")}
    acting = {name for name, route in pages.items() if "POST" in route.needs or name.endswith("_file")}
    assert acting - {*BUILD_NOTHING.split()} - LINES.keys() == set()
    assert {*LINES, *BUILD_NOTHING.split()} - pages.keys() == set()


def test_the_named_routes_and_flags_exist():
    for api, *command in (line for line in LINES.values() if not line[0].startswith("edit:")):
        assert f"api:{api}" in TABLE
        if command != ["-"]:
            name, *flags = command
            assert name in FILE_COMMANDS
            parser = import_module(f"trees.management.commands.{name}").Command().create_parser("", name)
            assert {*flags} <= {*re.findall(r"--[\w-]+", parser.format_help())}, command


def test_every_action_is_some_pages_edit():
    edits = (line[0].removeprefix("edit:") for line in LINES.values() if line[0].startswith("edit:"))
    assert {action for named in edits for action in named.split(",")} == ACTIONS.keys()


def test_the_forms_of_bins_and_cards_have_no_edit_of_their_own():
    from trees.forms.bins.edits import EDITS as OF_BINS
    from trees.forms.scorecard.edits import EDITS as OF_CARDS

    assert {*OF_BINS, *OF_CARDS} - {"untype"} <= ACTIONS.keys()  # that one is fit_points
