"""What the files in sql/ read, the rules that they must keep, and that storing a view changes nothing in it."""

import duckdb
import pytest

from kdump_etl import KdumpError, ingest
from kdump_etl.derive.database import Database
from kdump_etl.derive.definitions import definitions, gathered, parse
from kdump_etl.derive.linking import link
from kdump_etl.derive.opening import open_session
from kdump_etl.derive.script import script
from support.pages import NIGHTLIES


def linked(*texts, layers=None):
    return link(gathered(parse(text, layer) for text, layer in zip(texts, layers or "1" * len(texts), strict=True)))


@pytest.mark.parametrize(
    ("select", "reads"),
    [
        ("SELECT * FROM Prints, RUNS", ["prints", "runs"]),
        ("with runs as (from prints) from runs", ["prints"]),
        ("with runs as (from runs) from runs", ["runs"]),
        ("select 'from prints' as files -- join runs", []),
        ("select (select count(*) from main.files) from internal.STORED_runs", ["files", "internal.stored_runs"]),
    ],
)
def test_what_a_view_reads(select, reads):
    assert linked(f"create view v as {select}").reads["v"] == reads


@pytest.mark.parametrize(
    ("texts", "layers", "message"),
    [
        (["create view a as select 1", "create macro A() as 2"], None, "a is defined twice"),
        (["create view a as from b", "create view b as select 1"], "12", "reads b in the later layer"),
        (["create view a as from internal.absent"], None, "no file defines"),
        (["create view a as from b", "create view b as from a"], None, "read each other"),
        (["-- @stored whole\ncreate view a as from prints"], None, "through a view stored per run"),
        (["-- @stored per run\ncreate view a as from internal.lake_damage"], None, "today's damage"),
        (["-- @stored whole\n-- @remembers b: true\ncreate view a as select 1"], None, "no stored input"),
        (
            [
                "-- @stored whole\ncreate view a as from internal.ordered_runs",
                "create view internal.ordered_runs as from runs",
            ],
            None,
            "no key covers",
        ),
        (["create view a as selec"], None, "syntax error"),
    ],
)
def test_a_file_that_breaks_a_rule_is_refused(texts, layers, message):
    with pytest.raises(ValueError, match=message):
        linked(*texts, layers=layers).in_order(["a"])


def test_the_files_keep_the_rules():
    catalog = link(definitions())
    assert set(catalog.in_order(catalog.reads)) == catalog.reads.keys()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """With every piece made. Also the views whose columns came back from Parquet with other types."""
    lake, altered, write = tmp_path_factory.mktemp("lake"), set(), Database.write_numbered
    ingest(sorted(NIGHTLIES.iterdir())[-5:], lake, jobs=1)

    def checking(database, select, path, number):
        found = write(database, select, path, number)
        made, read = (database.connection.sql(query) for query in (select, f"from '{path}'"))
        altered.update(
            f"{name}: {a}" for name, a, b in zip(made.columns, made.types, read.types, strict=True) if a != b
        )
        return found

    session = open_session(lake)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "write_numbered", checking)
        for name in session.conclusions.catalog.scopes:
            session.conclusions.select(name, None)
    return session, altered


def test_stored_columns_keep_their_types(sample):
    assert sample[1] == set()


def test_a_session_of_one_run_says_what_the_whole_lake_says(sample):
    whole, run_id = sample[0], "2026-09-14"
    night, differing = whole.of_runs([run_id]), []
    for name, definition in definitions().items():
        if definition.is_public and definition.kind == "view" and "run_id" in whole.sql(f"from {name}").columns:
            rows = [sorted(map(repr, one.rows(f"from {name} where run_id = '{run_id}'"))) for one in (whole, night)]
            differing += [name] * (rows[0] != rows[1])
    assert differing == []


def test_the_script_gives_a_plain_client_the_same_verdict(sample):
    query = "select run_id, kind, case_name, detail from regressions order by all"
    with duckdb.connect() as client:
        client.execute("\n;".join(script(sample[0].conclusions)))
        assert client.sql(query).fetchall() == sample[0].sql(query).fetchall() != []


def test_lists_that_duckdb_hashes_alike_have_different_digests(tmp_path):
    select = "from (values (0, null), (1, []), (2, [0]), (3, [0, 0])) as pieces (number, blocks)"
    assert len(set(Database().write_numbered(select, tmp_path / "pack", "number").values())) == 4


def test_the_memory_limit_and_the_spill_folder_are_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("KDUMP_MEMORY_LIMIT", "20M")
    monkeypatch.setenv("KDUMP_SPILL_DIR", str(tmp_path))
    database = Database()
    settings = "select current_setting('memory_limit'), current_setting('temp_directory')"
    [(limit, folder)] = database.connection.sql(settings).fetchall()
    assert (limit, folder.startswith(str(tmp_path))) == ("20.0 MiB", True)
    with pytest.raises(KdumpError, match="KDUMP_MEMORY_LIMIT"):
        database.within_memory(database.connection.sql("select list(range::text) from range(20000000)").fetchall)
    monkeypatch.setenv("KDUMP_MEMORY_LIMIT", "plenty")
    with pytest.raises(KdumpError, match="'plenty' is not a size"):
        Database()
