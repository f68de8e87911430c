from django.db import models


class Installation(models.Model):
    """A singleton row with the state of the whole installation."""

    has_demo_data = models.BooleanField(default=False)

    class Meta:
        db_table = "installation"
        default_permissions = ()
        permissions = [("reset_data", "Can delete all business data")]

    def __str__(self) -> str:
        return "This installation"
