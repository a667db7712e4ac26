"""The exceptions that programs catch."""


class GurobiError(Exception):
    """Any error, with a code from ``GRB.Error``."""

    def __init__(self, errno: int, message: str = "") -> None:
        super().__init__(errno, message)
        self.errno = errno
        self.message = message

    def __str__(self) -> str:
        return self.message


class AttributeFailure(GurobiError, AttributeError):
    """An attribute is unknown or has no value. Programs catch it as either base class."""


class InvalidComparison:
    """The result of ``expr == other`` for an ``other`` that is no operand, such as None.

    It is false, so ``expr in [None]`` works, but unlike ``False`` it is not a constraint.
    """

    def __init__(self, other: object) -> None:
        self.other = other

    def __bool__(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<a comparison with {self.other!r}>"
