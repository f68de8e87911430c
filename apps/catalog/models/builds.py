from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Now

from apps.base.datetimes import to_timestamp_us
from apps.catalog.choices import InvalidationScope
from apps.catalog.constants import JOB_TITLES
from apps.catalog.models.catalogs import Catalog
from apps.catalog.snapshot import Period


class Edit(models.Model):
    """The records that one SQL statement changed. Triggers write these rows, which become visible in id order."""

    products = ArrayField(models.BigIntegerField())
    promotions = ArrayField(models.BigIntegerField())
    catalogs = ArrayField(models.BigIntegerField())
    reach = models.TextField(choices=InvalidationScope)
    made_at = models.DateTimeField(db_default=Now())

    class Meta:
        db_table = "catalog_edits"
        default_permissions = ()

    def __str__(self) -> str:
        return f"Edit {self.pk}"


class Build(models.Model):
    # Random, so that a reset or a restored backup cannot reuse an id that a process has cached.
    id = models.TextField(primary_key=True)
    # A build outlives its catalog until its entries are deleted from Redis.
    catalog = models.ForeignKey(Catalog, models.DO_NOTHING, db_constraint=False, related_name="builds")
    run_id = models.UUIDField()
    starts = models.DateTimeField()
    ends = models.DateTimeField()
    rolls_at = models.DateTimeField(null=True)
    last_edit = models.BigIntegerField()
    is_current = models.BooleanField(default=False)
    switched_at = models.DateTimeField(null=True)
    retired_at = models.DateTimeField(null=True, help_text="When its entries stopped being served.")

    class Meta:
        db_table = "catalog_builds"
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(name="catalog_one_build", fields=["catalog"], condition=Q(is_current=True))
        ]

    def __str__(self) -> str:
        return self.id

    @property
    def window(self) -> Period:
        return Period(to_timestamp_us(self.starts), to_timestamp_us(self.ends))


class EntryQuerySet(models.QuerySet["Entry"]):
    def served(self) -> EntryQuerySet:
        """Return the entries that belong to an activated build and have not been retired."""
        return self.filter(retired_at=None, build__retired_at=None, build__switched_at__isnull=False)


class Entry(models.Model):
    # No foreign key constraints, because checking them would take longer than writing the entries.
    build = models.ForeignKey(Build, models.DO_NOTHING, db_constraint=False, db_index=False)
    catalog = models.ForeignKey(Catalog, models.DO_NOTHING, db_constraint=False, db_index=False)
    job = models.TextField("type", db_collation="C")
    key = models.TextField(db_collation="C")
    starts = models.DateTimeField("from")
    ends = models.DateTimeField("until")
    body = models.TextField()
    retired_at = models.DateTimeField(null=True)

    objects = EntryQuerySet.as_manager()

    class Meta:
        db_table = "catalog_entries"
        verbose_name = "cache entry"
        verbose_name_plural = "cache entries"
        default_permissions = ["view"]
        indexes = [
            models.Index(name="catalog_entries_by_key", fields=["job", "key"]),
            models.Index(name="catalog_entries_by_build", fields=["build"]),
            models.Index(name="catalog_entries_retired", fields=["retired_at"], condition=Q(retired_at__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"{JOB_TITLES[self.job]}: {self.key}"
