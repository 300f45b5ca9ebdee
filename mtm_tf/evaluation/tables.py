"""Tables of results."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    """Prints as Markdown, which reads well in a terminal too."""

    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        rows = [self.header, ["-" * width for width in widths], *self.rows]
        grid = "\n".join(
            f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in rows
        )
        return "\n\n".join(filter(None, [self.title, grid, "\n".join(self.notes)]))
