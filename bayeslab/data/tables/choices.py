"""A sheet, what has been chosen from it so far, and the table or the problem that follows."""

from dataclasses import dataclass, replace
from functools import cached_property

from bayeslab.data.tables.cells import quote, shorten
from bayeslab.data.tables.limits import check_drawable
from bayeslab.data.tables.sheet import FEW_VALUES, Sheet
from bayeslab.data.tables.table import Table, select
from bayeslab.errors import InputError


@dataclass(frozen=True, eq=False)
class Choices:
    """Each `with_…` changes one choice, and mends the others so that they still fit together."""

    name: str
    sheet: Sheet
    label: str
    columns: tuple[str, ...]
    positive: str | None = None  # None leaves it to `select`, which can settle two classes but not more.
    negative: str | None = None
    decimal: str | None = None

    @classmethod
    def usual(cls, name: str, sheet: Sheet) -> "Choices":
        return cls(name, sheet, sheet.default_label, sheet.default_columns)

    @cached_property
    def outcome(self) -> Table | str:
        """The table, or a sentence that says what is wrong or still to be chosen."""
        sheet = self.sheet
        columns = None if self.columns == sheet.columns_for(self.label) else self.columns
        try:
            table = select(
                sheet,
                columns,
                self.label,
                positive=self.positive,
                negative=self.negative,
                decimal=self.decimal,
            )
            check_drawable(table.X, table.columns)
            return table
        except InputError as error:
            if len(self.classes) > 2 and self.positive is None and self.label not in sheet.numeric:
                return (
                    f"{quote(self.label)} has {len(self.classes)} classes. Choose class 1. "
                    "It stands against the rest, unless you choose class 0 too."
                )
            if not self.classes and "Choose the positive class" in str(error):
                return (
                    f"{quote(self.label)} has more than {FEW_VALUES} values, so it cannot be the label. "
                    "Choose a column of classes, or of probabilities."
                )
            return str(error)

    @property
    def labels(self) -> list[str]:
        """The columns that could be the label."""
        sheet = self.sheet
        return [name for name in sheet.names if name in sheet.values or name in (*sheet.soft, self.label)]

    @property
    def features(self) -> list[str]:
        return [name for name in self.sheet.numeric if name != self.label]

    @property
    def classes(self) -> tuple[str, ...]:
        return () if self.label in self.sheet.soft else self.sheet.values.get(self.label, ())

    @property
    def pair(self) -> tuple[str | None, str | None]:
        """Classes 0 and 1, whether chosen or understood. None is the rest, or not chosen yet."""
        one = self.positive
        if one is None and isinstance(table := self.outcome, Table):
            one = next((name for name in self.classes if shorten(name) == table.classes[1]), None)
        if len(self.classes) == 2 and one is not None:
            return next(name for name in self.classes if name != one), one
        return self.negative, one

    @property
    def doubtful(self) -> list[str]:
        """The chosen columns whose decimal mark is a guess, or unknown."""
        return [name for name in (*self.columns, self.label) if name in self.sheet.guesses]

    @property
    def mark(self) -> str | None:
        """Their decimal mark, whether chosen or guessed."""
        guesses = {self.sheet.guesses[name] for name in self.doubtful}
        return self.decimal or (guesses.pop() if len(guesses) == 1 else None)

    def with_label(self, label: str) -> "Choices":
        kept = [name for name in self.columns if name != label]
        spare = [name for name in self.sheet.columns_for(label) if name not in kept]
        columns = (*kept, *spare)[: len(self.columns) or 2]
        return replace(self, label=label, columns=columns, positive=None, negative=None)

    def with_feature(self, place: int, name: str | None) -> "Choices":
        """Put a column first (0) or second (1). Choosing the one in the other place swaps the two."""
        pair: list[str | None] = [*self.columns, None, None][:2]
        if pair[1 - place] == name:
            pair[1 - place] = pair[place]
        pair[place] = name
        return replace(self, columns=tuple(name for name in pair if name is not None))

    def with_class(self, label: int, name: str | None) -> "Choices":
        """Name class 0 or 1. Choosing the other one's class swaps the two."""
        pair = list(self.pair)
        if pair[1 - label] == name:
            pair[1 - label] = pair[label]
        pair[label] = name
        return replace(self, negative=pair[0], positive=pair[1])

    def with_decimal(self, mark: str | None) -> "Choices":
        return replace(self, decimal=mark)
