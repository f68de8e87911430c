"""The errors that the admin, the API and the commands report to their users."""

import enum
from typing import Any

import psycopg
import redis
from django.core.exceptions import ImproperlyConfigured
from django.db import Error as DjangoDatabaseError
from django.db.models import ProtectedError

RETRY_AFTER_SECONDS = 2
# numeric_value_out_of_range, datetime_field_overflow and untranslatable_character. psycopg's own errors have no state.
INVALID_VALUE_SQLSTATES = (None, "22003", "22008", "22P05")
# connection_exception, insufficient_resources and operator_intervention.
OUTAGE_SQLSTATE_CLASSES = ("08", "53", "57")


class ErrorCode(enum.StrEnum):
    """The `code` of an API error. The values are stable."""

    BUSY = "busy"
    CONFLICT = "conflict"
    IN_THE_FUTURE = "in_the_future"
    IN_USE = "in_use"
    INTERNAL = "internal"
    INVALID = "invalid"
    MALFORMED = "malformed"
    MISCONFIGURED = "misconfigured"
    NO_SUCH_FILE = "no_such_file"
    NOT_FOUND = "not_found"
    OUTSIDE_IMPORT_DIRECTORY = "outside_import_folder"
    PERMISSION_DENIED = "permission_denied"
    REFUND_TOO_LARGE = "refund_too_large"
    TOO_LARGE = "too_large"
    UNAVAILABLE = "unavailable"
    UNKNOWN_PURCHASE = "unknown_purchase"


class ApplicationError(Exception):
    """Base class of the errors that are shown to users. `message` names the cause, and the remedy if there is one."""

    status: int
    code: str

    def __init__(self, message: str, *, code: str | None = None, details: Any = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.details = details

    @property
    def headers(self) -> dict[str, str]:
        return {}


class InvalidInputError(ApplicationError):
    status = 400
    code = ErrorCode.INVALID


class PermissionDeniedError(ApplicationError):
    status = 403
    code = ErrorCode.PERMISSION_DENIED


class NotFoundError(ApplicationError):
    status = 404
    code = ErrorCode.NOT_FOUND


class ConflictError(ApplicationError):
    status = 409
    code = ErrorCode.CONFLICT


class RequestTooLargeError(ApplicationError):
    status = 413
    code = ErrorCode.TOO_LARGE


class InternalError(ApplicationError):
    status = 500
    code = ErrorCode.INTERNAL


class ServiceUnavailableError(ApplicationError):
    """A temporary failure. The same request can succeed later, so workers retry the run that raised it."""

    status = 503
    code = ErrorCode.UNAVAILABLE

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": str(RETRY_AFTER_SECONDS)}


class ProtocolError(ApplicationError):
    """A request that Django REST framework rejected, with the status and code that it chose."""

    def __init__(self, message: str, *, code: str, status: int, details: Any = None) -> None:
        super().__init__(message, code=code, details=details)
        self.status = status


class InvalidValueError(ValueError):
    """A value that cannot be parsed. The message completes a sentence that starts with it: "is not a number."."""


def translate_exception(error: BaseException) -> ApplicationError | None:
    """Return the `ApplicationError` that describes `error` to a user, or None if `error` is a bug."""
    if isinstance(error, ProtectedError):
        dependents = next(iter(error.protected_objects))._meta.verbose_name_plural
        return ConflictError(f"This cannot be deleted while {dependents} refer to it.", code=ErrorCode.IN_USE)
    match error.__cause__ if isinstance(error, DjangoDatabaseError) and error.__cause__ else error:
        case ApplicationError() as application_error:
            return application_error
        case ImproperlyConfigured():
            return InternalError(str(error), code=ErrorCode.MISCONFIGURED)
        case psycopg.errors.LockNotAvailable() | psycopg.errors.DeadlockDetected():
            message = "A load or another change is being saved. Try again shortly."
            return ServiceUnavailableError(message, code=ErrorCode.BUSY)
        case psycopg.errors.CheckViolation() as cause if not cause.diag.constraint_name:
            return ConflictError(cause.diag.message_primary or "")  # A trigger raised it, with a message for users.
        case psycopg.IntegrityError():
            return ConflictError("The change conflicts with the stored data. Reload the record and try again.")
        case psycopg.DataError() as cause if cause.sqlstate in INVALID_VALUE_SQLSTATES:
            return InvalidInputError("A value is out of range, or contains a NUL character.")
        case psycopg.errors.UndefinedTable() as cause:
            return ServiceUnavailableError(
                f"The database is not set up ({cause.diag.message_primary}). Run `offerengine migrate`."
            )
        case psycopg.OperationalError() as cause if (cause.sqlstate or "08")[:2] in OUTAGE_SQLSTATE_CLASSES:
            return ServiceUnavailableError("PostgreSQL is not responding. Try again shortly.")
        case redis.ConnectionError() | redis.TimeoutError() | redis.ReadOnlyError() | redis.OutOfMemoryError():
            return ServiceUnavailableError("Redis is down or full. Try again shortly.")
        case cause if type(cause).__module__.startswith("botocore."):  # Matched by name: botocore is optional.
            return ServiceUnavailableError(f"The shared storage failed ({type(cause).__name__}). Try again shortly.")
    return None
