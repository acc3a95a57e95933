from typing import Any

from django.db import migrations
from django.utils import timezone


def touch_results(apps: Any, schema_editor: Any) -> None:
    """They were promised to stay, so an upgrade leaves the full time to download them before any is swept."""
    jobs = apps.get_model("trees", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(state="done").update(touched_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("trees", "0005_provenance")]
    operations = [migrations.RunPython(touch_results, migrations.RunPython.noop)]
