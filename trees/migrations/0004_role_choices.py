from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('trees', '0003_kinds_from_the_registry'),
    ]

    operations = [
        migrations.AddField(
            model_name='dataset',
            name='role_choices',
            field=models.JSONField(default=list),
        ),
    ]
