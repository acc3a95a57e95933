import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('trees', '0006_results_age_from_now'),
    ]

    operations = [
        migrations.CreateModel(
            name='Action',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('browser', models.CharField(db_index=True, max_length=64)),
                ('started_at', models.DateTimeField(auto_now_add=True, db_index=True)),
                ('answer', models.JSONField(null=True)),
                ('auth_hash', models.CharField(blank=True, max_length=64)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
    ]
