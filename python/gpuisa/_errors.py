"""What gpuisa raises and warns of."""

from __future__ import annotations


class Error(ValueError):
    """Bad code, text or operands, or an edit that is refused. What is not known of the place is `None`."""

    __module__ = "gpuisa"

    def __init__(
        self,
        message: str,
        kind: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
        address: int | None = None,
        operand: int | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        """The class of the cause, such as "unknown_opcode", "bad_operand", "bad_text", "damaged" or "hazard"."""
        self.file = file
        self.line = line
        """From 1, as is the column."""
        self.column = column
        self.address = address
        self.operand = operand
        """The index of the operand at fault, from 0."""

    def __reduce__(self) -> tuple[type[Error], tuple[object, ...], dict[str, object]]:
        return type(self), (*self.args, self.kind), vars(self)


class CodeWarning(UserWarning):
    """Code was made, and its author should know something of it, such as a hazard."""

    __module__ = "gpuisa"
