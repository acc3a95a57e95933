"""What does each kind of job, and what cleans up after it."""

from trees import storage
from trees.models import Job

# Each is called with the job and its Progress, and ends in `with finishing(job):`.
HANDLERS = {
    "read": "trees.services.tables.uploads.run_read",
    "screen": "trees.services.tables.profiles.run_screen",
    "derive": "trees.services.tables.deriving.run_derive",
    "append": "trees.services.tables.appending.run_append",
    "undo_append": "trees.services.tables.appending.run_undo",
    "refit": "trees.services.refit.refitting.run_refit",
    "fit": "trees.services.tree.fitting.run_fit",
    "bin": "trees.services.bins.binning.run_binning",
    "tree_bins": "trees.services.bins.binning.run_from_tree",
    "apply_bins": "trees.services.bins.bin_applying.run_applying",
    "compare": "trees.services.tree.fitting.run_compare",
    "simplify": "trees.services.rules.rule_finding.run_simplify",
    "mine": "trees.services.rules.rule_finding.run_mining",
    "policy": "trees.services.rules.rule_finding.run_policy",
    "unusual": "trees.services.rules.unusual.run",
    "trade_off": "trees.services.rules.trade_offs.run",
    "budget": "trees.services.rules.rule_finding.run_budget",
    "scorecard": "trees.services.scorecard.building.run_card",
    "classic_card": "trees.services.scorecard.building.run_classic",
    "verify": "trees.services.deliver.verifying.run_verify",
    "score": "trees.services.deliver.scoring.run_score",
    "segment_list": "trees.services.deliver.segments.run_list",
    "monitor": "trees.services.monitor.adding.run_add",
    "recount": "trees.services.monitor.adding.run_recount",
    "regrow": "trees.services.tree.editing.run_regrow",
    "export": "trees.services.deliver.exports.run_export",
    "report": "trees.services.report.asking.run_report",
    "import": "trees.services.deliver.importing.run_import",
    "guide_file": "trees.services.guides.files.run_upload",
    "swap_rows": "trees.services.swap.comparing.run_rows",
    "node_rows": "trees.services.tree.row_files.run_node_rows",
}
# Called with a job of the kind once it has failed or been cancelled, wherever that is found out.
CLEAN_UPS = {
    "read": "trees.services.tables.uploads.clean_up_read",
    "score": "trees.services.jobs.handlers.drop_upload",
    "segment_list": "trees.services.jobs.handlers.drop_upload",
    "append": "trees.services.jobs.handlers.drop_upload",
    "import": "trees.services.jobs.handlers.drop_upload",
    "monitor": "trees.services.jobs.handlers.drop_upload",
    "guide_file": "trees.services.jobs.handlers.drop_upload",
}


def drop_upload(job: Job) -> None:
    """For a job whose `file` is the upload that it works on. One that asks a question keeps it."""
    if (upload := job.file.name) and "questions" not in job.result:
        Job.objects.filter(pk=job.pk).update(file="")
        storage.remove([upload])
