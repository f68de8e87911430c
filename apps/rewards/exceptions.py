from apps.base.exceptions import ConflictError, ErrorCode, InvalidInputError, NotFoundError


class TransactionRejectedError(InvalidInputError):
    """A transaction that was not stored, because of the value of `field`."""

    def __init__(self, field: str, message: str, *, code: ErrorCode | None = None) -> None:
        super().__init__(message, code=code)
        self.field = field


class TransactionConflictError(TransactionRejectedError):
    status = ConflictError.status
    code = ErrorCode.CONFLICT


class UnknownPurchaseError(TransactionRejectedError):
    status = NotFoundError.status
    code = ErrorCode.UNKNOWN_PURCHASE


class ExclusiveLockRequiredError(Exception):
    """A batch would change a transaction that none of its customers' locks covers."""
