import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models

import biotester.challenge.schedule


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Challenge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True)),
                (
                    "dataset",
                    models.FileField(
                        blank=True, help_text="For teams to download.", max_length=300, upload_to="datasets"
                    ),
                ),
                (
                    "dataset_url",
                    models.URLField(
                        blank=True, help_text="Or a link to it.", max_length=500, verbose_name="dataset URL"
                    ),
                ),
                ("endpoint", models.URLField(blank=True, help_text="A SPARQL endpoint.", max_length=500)),
                (
                    "rdf",
                    models.CharField(
                        blank=True,
                        help_text="Or the path of an RDF file on this server.",
                        max_length=500,
                        verbose_name="RDF",
                    ),
                ),
                ("query", models.TextField(help_text="A SELECT of subject, predicate and object.")),
                (
                    "family",
                    models.CharField(
                        choices=[("links", "Hits@k, MRR, AUROC and AUPR"), ("ontology", "Fmax and Smin")],
                        default="links",
                        max_length=20,
                        verbose_name="metrics",
                    ),
                ),
                (
                    "ontology",
                    models.FileField(
                        blank=True, help_text="OBO, for Fmax and Smin.", max_length=300, upload_to="ontologies"
                    ),
                ),
                (
                    "ia",
                    models.FileField(
                        blank=True, max_length=300, upload_to="ontologies", verbose_name="information accretion"
                    ),
                ),
                (
                    "interval",
                    models.CharField(
                        default="monthly", max_length=20, validators=[biotester.challenge.schedule.validate_interval]
                    ),
                ),
                ("is_open", models.BooleanField(default=True, verbose_name="open for submissions")),
                ("last_failure", models.TextField(blank=True, editable=False)),
                ("wait_until", models.DateTimeField(editable=False, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField()),
                ("folder", models.CharField(max_length=200)),
                ("size", models.PositiveBigIntegerField()),
                ("new", models.PositiveBigIntegerField()),
                ("predicates", models.JSONField()),
                (
                    "family",
                    models.CharField(
                        choices=[("links", "Hits@k, MRR, AUROC and AUPR"), ("ontology", "Fmax and Smin")], max_length=20
                    ),
                ),
                ("ontology", models.CharField(blank=True, max_length=300)),
                ("ia", models.CharField(blank=True, max_length=300)),
                ("is_scored", models.BooleanField(default=False)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="releases", to="challenge.challenge"
                    ),
                ),
            ],
            options={
                "ordering": ["challenge_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("submitted_at", models.DateTimeField()),
                ("name", models.CharField(max_length=255)),
                ("file", models.CharField(max_length=200)),
                ("sha256", models.CharField(max_length=64)),
                ("rows", models.PositiveBigIntegerField()),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="submissions",
                        to="challenge.challenge",
                    ),
                ),
                (
                    "enrolled_in",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="enrolled",
                        to="challenge.release",
                    ),
                ),
                (
                    "submitted_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["-submitted_at", "-pk"],
            },
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("scored", "Scored"),
                            ("nothing new", "Nothing New"),
                            ("failed", "Failed"),
                        ],
                        default="pending",
                        max_length=20,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("result", models.JSONField(null=True)),
                ("failure", models.TextField(blank=True)),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="evaluations", to="challenge.release"
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="challenge.submission",
                    ),
                ),
            ],
            options={
                "ordering": ["release_id", "submission_id"],
            },
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="one_team_per_name",
                        violation_error_message="A team has this name already.",
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="submission",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="submissions", to="challenge.team"
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="membership",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="memberships", to="challenge.team"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("email", models.EmailField(max_length=254)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="invitations", to="challenge.team"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=80)),
                ("at", models.DateTimeField()),
                ("team", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="challenge.team")),
            ],
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("challenge", "number"), name="one_release_per_number"),
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(fields=("submission", "release"), name="scored_once"),
        ),
        migrations.AddConstraint(
            model_name="invitation",
            constraint=models.UniqueConstraint(fields=("team", "email"), name="one_invitation_per_address"),
        ),
    ]
