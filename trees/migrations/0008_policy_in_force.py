from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('trees', '0007_actions'),
    ]

    operations = [
        migrations.AddField(
            model_name='dataset',
            name='in_force',
            field=models.JSONField(default=dict),
        ),
    ]
