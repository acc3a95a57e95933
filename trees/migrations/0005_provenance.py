from typing import Any

from django.db import migrations, models


def _record_uses(apps: Any, editor: Any) -> None:
    """From what each revision's report and place in its history say."""
    alias = editor.connection.alias
    for model in apps.get_model("trees", "SavedModel").objects.using(alias).iterator():
        revisions = model.revisions.using(alias).order_by("number")
        first = revisions.values_list("file", flat=True).first()
        for revision in revisions.iterator(50):
            report = revision.report
            edited = report.get("edited") if model.kind == "tree" else revision.file.name != first
            revision.shaped_by = _provenance(report, edited)
            revision.save(using=alias, update_fields=["shaped_by"])
        if _forget_codes(model.setup):
            model.save(using=alias, update_fields=["setup"])
    for job in apps.get_model("trees", "Job").objects.using(alias).filter(kind="mine", state="done").iterator():
        job.result["provenance"] = _provenance(job.result, edited=False)
        _forget_codes(job.arguments)
        job.save(using=alias, update_fields=["result", "arguments"])


def _provenance(report: dict[str, Any], edited: bool) -> dict[str, Any]:
    tested = bool(report.get("validation") or report.get("validation_counts") or report.get("tallies", [])[1:])
    uses = [["fitting", "training"]] if report else []
    if tested and edited:
        uses.append(["editing", "validation"])
    elif tested and report.get("untouched") is False:
        uses.append(["pruning", "validation"])
    return {"tested": tested, "uses": uses}


def _forget_codes(setup: dict[str, Any]) -> list[Any]:
    """Special codes of these columns had no effect. They now leave rows out, which a stored model did not."""
    roles = setup.get("roles", {})
    return [roles["special"].pop(roles[role]) for role in ("target", "weight", "split_by")
            if roles.get(role) in roles.get("special", {})]


class Migration(migrations.Migration):

    dependencies = [
        ('trees', '0004_role_choices'),
    ]

    operations = [
        migrations.AddField(
            model_name='dataset',
            name='screened_out',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='revision',
            name='shaped_by',
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(_record_uses, migrations.RunPython.noop),
    ]
