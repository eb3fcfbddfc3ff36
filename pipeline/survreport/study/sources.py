"""The part of the study file that says where the data is and which rows to use."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from survreport.study.codes import as_number
from survreport.study.fields import Code, FilePath, Names, OneOrSeveral, Section, Sections, Text
from survreport.study.files import with_home

FilePaths = Annotated[
    OneOrSeveral,
    AfterValidator(lambda paths: with_home(paths) if isinstance(paths, str) else tuple(map(with_home, paths))),
]


class DataFile(Section):
    sheet: Text | None = None
    """The sheet of a workbook, or the data frame of an `.rda` file. Default: the one with the study's columns."""
    columns: Names = ()
    """Names for the columns of a text file or sheet that has no header."""
    encoding: Text | None = None
    """The text's encoding, such as `shift_jis`. UTF-8, UTF-16 and Windows-1252 text files need none."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. Needed only where the file leaves it open, as with 1,234."""


class Keep(Section):
    """A rule that rows must pass. A row whose value is missing does not pass."""

    column: Text | None = None
    """The column to test."""
    variable: Text | None = None
    """In place of `column`, a variable, as its `formula`, `cap`, `groups` or `cut` make it."""
    among: Names | None = Field(None, alias="in")
    """The codes to keep."""
    not_in: Names | None = None
    """The codes to leave out."""
    min: Code | None = None
    """The least value to keep: a number, or a date as 2020-12-31."""
    max: Code | None = None
    """The greatest value to keep."""
    reason: Text | None = None
    """Why the other rows are left out, for the flow diagram."""

    @property
    def name(self) -> str:
        return self.variable or self.column or ""

    @property
    def bounds(self) -> list[str]:
        return [bound for bound in (self.min, self.max) if bound is not None]

    @property
    def is_dated(self) -> bool:
        return None in map(as_number, self.bounds)


class Join(DataFile):
    """A file of further columns, left-joined. Where both files have a column, the first file's is used."""

    path: FilePath
    """The file, relative to the study file."""
    by: Text
    """The column that both files share. Each value may appear once in this file."""


class Update(DataFile):
    """A file of dated measurements or events, at whose times each subject's follow-up is split."""

    path: FilePath
    """The file, relative to the study file."""
    by: Text | None = None
    """This file's column of subject identifiers. Default: the name in `data.id`."""
    time: Text
    """The column that says when: in `outcome.unit`, or a date if follow-up comes from dates."""
    values: Names = ()
    """Variables measured in this file. A value holds from just after its time until the next one."""
    indicator: Text | None = None
    """A variable that is 0 up to a subject's first row in this file, and 1 after it."""
    count: Text | None = None
    """A variable that counts a subject's earlier rows in this file."""
    status: Text | None = None
    """A column of status codes: each row is an event of the outcome, for recurrent events or several states."""

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.values, *filter(None, (self.indicator, self.count)))


class Source(DataFile):
    """A file or a query, and the rows to use from it."""

    path: FilePaths | None = None
    """Delimited text, Excel, Parquet, R, SAS, Stata or SPSS, relative to the study file. Several are stacked."""
    url: Text | None = None
    """A database, in place of `path`: `sqlite:///trial.db` or `postgresql://user@host/name`."""
    query: Text | None = None
    """The SQL query, which runs read-only."""
    password_env: Text | None = None
    """The name of the environment variable that holds the database password."""
    id: Text | None = None
    """The column of subject identifiers. A subject may repeat only over disjoint intervals."""
    exact_ids: bool = False
    """Whether identifiers that differ only in letter case or leading zeros are different ones."""
    distinct: bool | None = None
    """Whether a subject's rows that agree in every column used are one row. `false` says that repeats are meant."""
    frequency: Text | None = None
    """The column that says how many subjects each row stands for."""
    missing: Names = ()
    """Codes for a missing value in any column, beyond empty, NA, N/A, NaN, NULL and a full stop."""
    join: Sections[Join] = ()
    """Files of further columns."""
    updates: Sections[Update] = ()
    """Files of dated measurements or events, from which (start, stop] rows are built."""
    keep: Sections[Keep] = ()
    """Rules that rows must pass, applied in order and counted in the flow diagram."""
