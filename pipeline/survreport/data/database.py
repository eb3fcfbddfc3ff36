"""A query's result, read in a transaction that cannot write."""

import os
import sqlite3
from pathlib import Path

import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from survreport.data.frames import as_parquet
from survreport.data.readers.header import check_rows
from survreport.errors import InputError
from survreport.study import limits
from survreport.study.files import with_home
from survreport.study.sources import Source

_CONNECT_SECONDS = 20


def query_as_parquet(source: Source, folder: Path) -> bytes:
    password = _password(source)
    try:
        engine = _engine(_address(source), password, folder)
        sqlalchemy.event.listen(engine, "handle_error", _close_cursor)
        # No parameters, so that the query's own % and : signs stay as they are.
        with (
            engine.connect().execution_options(no_parameters=True) as connection,
            connection.exec_driver_sql(source.query or "") as result,
        ):
            names, rows = list(result.keys()), result.fetchmany(limits.ROWS + 1)
    except SQLAlchemyError as error:
        reason = " ".join(str(error.orig if isinstance(error, DBAPIError) else error).split())
        reason = reason.replace(password, "***") if password else reason
        raise InputError(
            f"The database gave no rows: {reason} (Check `url`, and that `query` is one SELECT.)"
        ) from None
    check_rows("query result", len(rows))
    return as_parquet(names, zip(*rows, strict=True) if rows else [()] * len(names))


def _close_cursor(failure: sqlalchemy.engine.ExceptionContext) -> None:
    """SQLAlchemy leaves a failed server-side cursor open."""
    if failure.execution_context:
        failure.execution_context.cursor.close()


def _password(source: Source) -> str | None:
    if source.password_env and source.password_env not in os.environ:
        # Not named, in case the password itself was typed there.
        raise InputError("The environment variable that `password_env` names is not set. Set it to the password.")
    return os.environ.get(source.password_env or "")


def _address(source: Source) -> sqlalchemy.URL:
    try:
        return sqlalchemy.make_url(source.url or "")
    except (SQLAlchemyError, ValueError):
        raise InputError(
            "`url` is not a database address. Write sqlite:///FILE or postgresql://USER@HOST/NAME."
        ) from None


def _engine(url: sqlalchemy.URL, password: str | None, folder: Path) -> sqlalchemy.Engine:
    backend = url.get_backend_name()
    if backend == "sqlite":
        path = folder / with_home(url.database or "")
        if not path.is_file():
            raise InputError(f"{path}: there is no such database. Paths in a study are relative to the study file.")
        return sqlalchemy.create_engine("sqlite://", creator=lambda: _sqlite(path), poolclass=sqlalchemy.NullPool)
    if backend not in ("postgresql", "postgres"):
        raise InputError(
            f"`url`: only SQLite and PostgreSQL can be kept read-only, not {backend!r}. "
            "Export the rows to a file, or pass them to survreport.run as a DataFrame."
        )
    try:
        return sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg", password=password),
            poolclass=sqlalchemy.NullPool,
            # A server-side cursor takes one SELECT alone, so no second statement can leave the read-only transaction.
            execution_options={"postgresql_readonly": True, "stream_results": True},
            connect_args={} if "connect_timeout" in url.query else {"connect_timeout": _CONNECT_SECONDS},
        )
    except ImportError:
        raise InputError("PostgreSQL needs its driver. Install it with: pip install 'psycopg[binary]'") from None


def _sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
    # A read-only file alone would still let ATTACH and VACUUM INTO write others.
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    return connection
