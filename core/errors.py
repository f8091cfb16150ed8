"""The errors that reach a caller. Each carries the code that GraphQL reports in `extensions`."""


class WellwornError(Exception):
    code = "INTERNAL"

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class BadInput(WellwornError):
    code = "BAD_INPUT"


class Unauthenticated(WellwornError):
    code = "UNAUTHENTICATED"


class Forbidden(WellwornError):
    code = "FORBIDDEN"


class NotFound(WellwornError):
    code = "NOT_FOUND"


class Conflict(WellwornError):
    code = "CONFLICT"


class TooLarge(WellwornError):
    code = "TOO_LARGE"


class Unavailable(WellwornError):
    code = "UNAVAILABLE"
