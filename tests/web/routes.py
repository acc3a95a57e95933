"""Who may use each route. A new route needs one line here, or test_routes.py fails.

A line has the route's name and the least that each of its methods asks for: `anyone`, the `holder` of its
secret, any `user`, the user whose thing it is (`self`), a role, or `nobody`. Its id is of the path's team,
table, tree or scoring job, unless the line says `bins`, `card`, `rules`, `mining` or `curve`.
`name=value` adds a field.
"""

ROUTES = """
health                  GET:anyone
words                   GET:anyone
set_language            POST:anyone
login                   GET:anyone POST:anyone
logout                  POST:user
forgot_password         GET:anyone POST:anyone
sign_up                 GET:anyone POST:anyone
reset_password          GET:anyone POST:anyone
setup                   GET:nobody POST:nobody
join                    GET:holder POST:holder
shared                  GET:holder
shared_file             GET:holder
home                    GET:user
account                 GET:user POST:user
change_password         GET:user POST:user
tokens                  GET:user POST:user
revoke_token            POST:self
new_team                GET:user POST:user

team                    GET:viewer
compare_ticked          GET:viewer
activity                GET:viewer
members                 GET:viewer
leave_team              POST:viewer
invite                  POST:owner
withdraw_invitation     POST:owner
set_role                POST:owner
remove_member           POST:owner
rename_team             POST:owner
delete_team             POST:owner
trash                   GET:viewer
empty_trash             GET:owner POST:owner
about                   GET:viewer
describe                POST:editor
rename_item             POST:editor
delete_item             GET:editor POST:editor
restore_item            POST:editor
comments                GET:viewer POST:viewer
delete_comment          POST:owner
share                   GET:viewer
publish                 POST:editor
copy_model              GET:editor POST:editor team=@team
new_link                GET:editor POST:editor
revoke_link             POST:editor

jobs                    GET:viewer
job                     GET:viewer
job_status              GET:viewer
job_file                GET:viewer
cancel_job              POST:editor
retry_job               POST:editor

upload                  POST:editor
add_sample              POST:editor
reading                 GET:viewer POST:editor
answer                  POST:editor
original                GET:viewer
versions                GET:viewer POST:editor
version_file            GET:viewer
undo_append             POST:editor
refit                   GET:viewer POST:editor
refitted                GET:viewer
append_batches          POST:editor
table                   GET:viewer POST:editor
first_read              GET:viewer
choose_target           POST:editor
start_goal              POST:editor
roles                   GET:viewer POST:editor
money                   GET:viewer POST:editor
rows                    GET:viewer
column                  GET:viewer name=Outlook
correlations            GET:viewer
cross_table             GET:viewer
derive                  GET:viewer POST:editor
formula                 GET:viewer POST:viewer
population              GET:viewer POST:editor
preview_population      POST:editor
preview_derived         POST:editor
remove_derived          POST:editor

guides                  GET:viewer POST:editor
guide                   GET:viewer POST:editor
guide_file              GET:viewer guide
delete_guide            POST:editor guide
fidelity                GET:viewer
fidelity_rows           GET:viewer

fit                     GET:editor POST:editor
target_fields           GET:editor
tree                    GET:viewer
tree_nodes              POST:viewer
tree_search             GET:viewer
tree_case               GET:viewer POST:viewer
tree_path               GET:viewer
tree_prune              POST:editor step=0
tree_compare            GET:viewer
node                    GET:viewer
node_details            GET:viewer
node_gain_curve         GET:viewer
node_rows               GET:viewer
node_rows_file          GET:viewer
node_edit               GET:editor
node_split              POST:editor
node_prune              POST:editor
node_regrow             POST:editor
node_name               POST:editor
quality                 GET:viewer
choose_size             POST:editor leaves=1
round_cuts              GET:editor POST:editor
compare_learners        POST:editor
history                 GET:viewer
undo                    POST:editor
redo                    POST:editor
restore                 POST:editor

bin                     GET:editor POST:editor
tree_bins               GET:viewer POST:editor
bins                    GET:viewer bins
bins_quality            GET:viewer bins
choose_columns          POST:editor bins
keep_columns            POST:editor bins
apply_bins              GET:viewer POST:editor bins
bin_column              GET:viewer bins column=Outlook
bin_preview             GET:viewer bins column=Outlook
bin_curve               GET:viewer bins column=Outlook
bin_stability           GET:viewer bins column=Outlook
bin_edit                POST:editor bins column=Outlook
bin_cross               GET:viewer bins
new_cross               GET:editor POST:editor bins
cross_edit              POST:editor bins
term_rule               GET:editor POST:editor bins

build_card              GET:editor POST:editor
classic_card            GET:viewer POST:editor bins
scorecard               GET:viewer card
card_edit               POST:editor card
card_quality            GET:viewer card
use_card                GET:editor POST:editor card
card_case               GET:viewer card row=1

segments                GET:viewer POST:editor
tree_rules              GET:viewer
leaf_outcomes           GET:editor POST:editor
pick_rules              POST:editor
budget_rules            POST:editor
simplify                POST:editor
mine                    GET:editor POST:editor
policy                  GET:editor POST:editor
trade_off               GET:viewer POST:editor curve point=1
trade_off_around        POST:editor rules
mined                   GET:viewer mining
mined_rows              GET:viewer mining
pick_mined              POST:editor mining
budget_mined            POST:editor mining
rules                   GET:viewer rules
rules_quality           GET:viewer rules
rule_rows               GET:viewer rules
change_rule             POST:editor rules
new_rule                GET:editor POST:editor rules
edit_rule               GET:editor POST:editor rules
measure_rules           POST:editor rules
swap                    GET:viewer rules
side_by_side            GET:viewer rules
swap_rows               GET:viewer rules cell=rule-1
swap_rows_file          GET:viewer rules cell=rule-1
in_force                GET:viewer POST:editor
export                  GET:viewer
export_file             GET:viewer
report                  GET:viewer POST:viewer
verify                  POST:editor
import_model            POST:editor
score                   GET:viewer POST:editor
scored                  GET:viewer
answer_score            POST:editor
monitor                 GET:viewer POST:editor
monitor_recount         POST:editor
monitor_batch           POST:editor
monitor_query           GET:viewer by=Day

find_unusual            GET:editor POST:editor
unusual                 GET:viewer rules
unusual_rows            GET:viewer rules
api:api-root            GET:nobody
api:openapi-json        GET:anyone
api:openapi-view        GET:anyone
api:list_teams          GET:user
api:list_tables         GET:viewer
api:upload              POST:editor
api:get_table           GET:viewer
api:read_again          POST:editor
api:derive_column       POST:editor
api:remove_derived_column POST:editor
api:list_versions       GET:viewer
api:append_rows         POST:editor
api:undo_append         POST:editor
api:refit               POST:editor
api:get_population      GET:viewer
api:set_population      POST:editor
api:get_money           GET:viewer POST:editor
api:set_money           GET:viewer POST:editor
api:give_outcomes       POST:editor
api:fit_tree            POST:editor
api:bin_columns         POST:editor
api:build_policy        POST:editor
api:find_unusual        POST:editor
api:get_unusual         GET:viewer rules
api:list_unusual_rows   GET:viewer rules
api:start_trade_off     POST:editor
api:get_trade_off       GET:viewer curve
api:choose_point        POST:editor curve
api:build_card          POST:editor
api:build_classic_card  POST:editor bins
api:get_card            GET:viewer card
api:use_card            POST:editor card
api:get_card_quality    GET:viewer card
api:suggest_crosses     GET:viewer bins
api:side_by_side        POST:viewer rules
api:swap_sets           POST:viewer rules
api:swap_rows           POST:viewer rules
api:retiring            GET:viewer rules
api:get_in_force        GET:viewer
api:put_in_force        POST:editor
api:list_models         GET:viewer
api:get_model           GET:viewer
api:list_revisions      GET:viewer
api:publish             POST:editor
api:list_rules          GET:viewer
api:preview_rounding    GET:viewer
api:export              GET:viewer
api:write_report        POST:viewer
api:score_rows          POST:viewer
api:get_soft_cuts       GET:viewer
api:score_softly        POST:viewer
api:score_file          POST:editor
api:watch               GET:viewer
api:list_batches        GET:viewer POST:editor
api:add_batch           GET:viewer POST:editor
api:recount             POST:editor
api:counting_query      GET:viewer by=Day
api:change_batch        POST:editor
api:remove_batch        POST:editor
api:list_guides         GET:viewer
api:upload_guide        POST:editor
api:delete_guide        POST:editor guide
api:get_matches         GET:viewer POST:editor
api:set_matches         GET:viewer POST:editor
api:get_fidelity        GET:viewer
api:list_segment_rows   GET:viewer
api:describe_table      POST:editor
api:set_roles           POST:editor
api:import_model        POST:editor
api:describe_model      POST:editor
api:compare_learners    POST:editor
api:edit                POST:editor
api:undo                POST:editor
api:redo                POST:editor
api:restore             POST:editor
api:start_rules         POST:editor
api:mine                POST:editor
api:list_mined          GET:viewer mining
api:pick_mined          POST:editor mining
api:budget_mined        POST:editor mining
api:list_nodes          GET:viewer
api:pick_nodes          POST:editor
api:list_segments       GET:viewer
api:make_list           POST:editor
api:node_rows           GET:viewer node=0
api:version_file        GET:viewer
api:budget_nodes        POST:editor
api:simplify            POST:editor
api:measure_rules       POST:editor rules table=@table
api:bins_from_tree      POST:editor
api:apply_bins          POST:editor bins
api:verify              POST:editor
api:withdraw            POST:editor
api:new_link            POST:editor
api:list_links          GET:viewer
api:revoke_link         POST:editor
api:copy_model          POST:editor team=@team
api:get_job             GET:viewer
api:cancel_job          POST:editor
api:job_file            GET:viewer
"""

# Fields that take the id of something other than the route's own object.
FIELDS_WITH_IDS = """
fit                     GET model=@tree
fit                     GET job=@job
fit                     POST second=@table
bin                     GET model=@bins
bin                     POST second=@table
mine                    POST second=@table
policy                  POST second=@table
build_card              GET model=@card
build_card              POST second=@table
classic_card            GET model=@card
classic_card            GET job=@job
find_unusual            GET model=@rules
find_unusual            GET job=@job
tree_compare            GET with=@tree
side_by_side            GET with=@tree
apply_bins              POST table=@table
score                   POST table=@table
monitor                 POST table=@table
measure_rules           POST table=@table
refit                   POST on=@table
api:refit               POST table=@table
api:measure_rules       POST table=@table
api:apply_bins          POST table=@table
api:use_card            POST table=@table
api:use_card            POST into=@rules
api:pick_nodes          POST table=@table
api:pick_nodes          POST into=@rules
api:copy_model          POST team=@team
copy_model              POST team=@team
empty_trash             POST item=@table
api:fit_tree            POST second=@table
api:bin_columns         POST second=@table
api:build_policy        POST second=@table
api:start_trade_off     POST second=@table
api:build_card          POST second=@table
"""
