import os
import sqlite3
import uuid
from contextlib import closing

import pytest
import sqlalchemy

from inputs import assert_is_rows, cohort, refusal

TABLE = (
    "CREATE TABLE {} (id integer, arm text, age numeric(5, 2), time integer, status integer, began date, ended date)"
)
FILL = """INSERT INTO {} VALUES
    (1, 'A', 61.5, 10, 1, '2020-01-01', '2020-01-11'), (2, 'B', 70, 20, 0, '2020-01-01', '2020-01-21'),
    (3, 'A', NULL, 30, 1, '2020-01-01', '2020-01-31'), (4, 'B', 48.25, 1400, 1, '2020-01-01', '2023-11-01')"""


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "trial #1.db")) as connection:
        connection.executescript(f"{TABLE.format('trial')}; {FILL.format('trial')}")
    return {"url": "sqlite:///trial #1.db"}, "trial"


@pytest.fixture
def postgresql(monkeypatch):
    if "SURVREPORT_TEST_POSTGRES" not in os.environ:
        pytest.skip("SURVREPORT_TEST_POSTGRES names no server")
    url = sqlalchemy.make_url(os.environ["SURVREPORT_TEST_POSTGRES"])
    engine = sqlalchemy.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sqlalchemy.NullPool)
    table = f"trial_{uuid.uuid4().hex}"
    with engine.begin() as connection:
        connection.exec_driver_sql(f"{TABLE.format(table)}; {FILL.format(table)}")
    monkeypatch.setenv("TRIAL_PASSWORD", url.password)
    yield {"url": str(url._replace(password=None)), "password_env": "TRIAL_PASSWORD"}, table
    with engine.begin() as connection:
        connection.exec_driver_sql(f"DROP TABLE {table}")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return request.getfixturevalue(request.param)


def query(folder, database, sql="SELECT * FROM {}", **changes):
    address, table = database
    return cohort(folder, None, data={"path": None, **address, "query": sql.format(table)}, **changes)


def test_a_query_gives_the_files_cohort(tmp_path, database):
    assert_is_rows(query(tmp_path, database, "SELECT * FROM {} WHERE arm NOT LIKE '%:x';"))
    assert_is_rows(query(tmp_path, database, outcome={"time": None, "start": "began", "end": "ended"}))


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM {} RETURNING *",
        "DROP TABLE {}",
        "SELECT * FROM {0}; COMMIT; DELETE FROM {0}; COMMIT",
        "COMMIT; DELETE FROM {}; COMMIT",
        "WITH gone AS (DELETE FROM {} RETURNING *) SELECT * FROM gone",
    ],
)
def test_a_query_cannot_write(tmp_path, database, sql):
    assert "The database gave no rows" in refusal(query, tmp_path, database, sql)
    assert_is_rows(query(tmp_path, database))


def test_sqlite_writes_no_other_file(tmp_path, sqlite):
    refusal(query, tmp_path, sqlite, f"VACUUM INTO '{tmp_path / 'copy.db'}'")
    assert "no such database" in refusal(query, tmp_path, ({"url": "sqlite:///absent.db"}, "trial"))
    assert [path.name for path in tmp_path.iterdir()] == ["trial #1.db"]


def test_a_faulty_or_empty_query_is_explained(tmp_path, database):
    assert "nothing_here" in refusal(query, tmp_path, database, "SELECT nothing_here FROM {}")
    assert "no rows" in refusal(query, tmp_path, database, "SELECT * FROM {} WHERE id > 9")


def test_a_wrong_password_is_not_shown(tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv("TRIAL_PASSWORD", "not-the-secret")
    message = refusal(query, tmp_path, postgresql)
    assert "authentication failed" in message
    assert "not-the-secret" not in message


def test_an_unset_variable_is_not_named(tmp_path, sqlite):
    message = refusal(query, tmp_path, (sqlite[0] | {"password_env": "hunter2"}, "trial"))
    assert "`password_env`" in message
    assert "hunter2" not in message


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_the_connections_time_zone_moves_no_day(tmp_path, postgresql, monkeypatch, zone):
    monkeypatch.setenv("PGTZ", zone)
    source, table = postgresql
    moment = "((ended + time '02:00') AT TIME ZONE 'UTC')"

    def read(ended):
        query = f"SELECT id, arm, age, status, began, {ended} AS ended FROM {table}"
        outcome = {"time": None, "start": "began", "end": "ended"}
        return cohort(tmp_path, None, data={"path": None, "query": query, **source}, outcome=outcome)

    assert "(ended AT TIME ZONE" in refusal(read, moment)
    assert_is_rows(read(f"{moment} AT TIME ZONE 'Europe/Paris'"))
