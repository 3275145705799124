import html
import pathlib
import pickle

import pandas
import pytest

import fabrisim


@pytest.fixture(scope="module")
def run():
    return fabrisim.run("halo3d:ranks=8,iterations=2", on="example-torus", ppn=1)


def test_a_runs_tables_have_numbers_that_agree_with_its_fields(run):
    assert len(run.ranks) == run["ranks"] == 8
    assert run.ranks["end_s"].max() == run.time_s
    assert run.traffic["messages"].sum() == run.messages["total"]
    assert (run.links["bytes"].dtype, run.links["busy_s"].dtype) == ("int64", "float64")
    assert isinstance(run.nodes, int) and "name" in run.tables["nodes"]


def test_a_studys_rows_have_numbers():
    rows = fabrisim.sweep("halo3d:ranks=8", on="example-torus", vary={"mpi.eager_limit": ["1KiB", "2KiB"]}).rows
    assert list(rows["values.mpi.eager_limit"]) == [1024, 2048]
    assert rows["time_s"].dtype == "float64"


def test_is_stored_as_the_command_line_stores_it(run, command_line):
    run.save("ours")
    command_line("run halo3d:ranks=8,iterations=2 --on example-torus --ppn 1 --out theirs")
    ours, theirs = fabrisim.load("ours"), fabrisim.load("theirs/result.h5")
    assert ours.json == theirs.json and ours.digest == run.digest
    assert set(ours.tables) == set(theirs.tables) == set(run.tables)
    for name in theirs.tables:
        pandas.testing.assert_frame_equal(run.tables[name], theirs.tables[name])
    assert command_line("rerun ours")["same_digest"]
    assert fabrisim.explain(run).time_s == run.time_s


def test_saving_replaces_a_file_only_by_force(run):
    page = pathlib.Path("report.html")
    page.write_text("mine")
    with pytest.raises(fabrisim.InputError, match="force=True"):
        run.save(".")
    assert page.read_text() == "mine" and not pathlib.Path("result.h5").exists()
    run.save(".", force=True)
    assert page.read_text() == run.page()


def test_shows_its_page_or_else_its_text(run):
    assert html.escape(run.page()) in run._repr_html_()
    described = fabrisim.describe("example-torus")
    assert html.escape(str(described)) in described._repr_html_()
    with pytest.raises(fabrisim.InputError, match="no stored form"):
        described.save("described")


def test_each_table_is_an_attribute_unless_a_field_has_its_name(run):
    for name in filter(str.isidentifier, run.tables):
        assert name in run or getattr(run, name) is run.tables[name]


def test_late_tables_are_never_those_of_another_run():
    order = pathlib.Path("order")
    order.write_text("0,1,2,3,4,5,6,7\n")
    late, at_once = (fabrisim.run("halo1d:ranks=8", on="example-torus", ppn=2, placement=order, tables=tables)
                     for tables in (False, True))
    order.write_text("0,4,1,5,2,6,3,7\n")
    assert len(at_once.ranks) == 8
    with pytest.raises(fabrisim.InputError, match="has changed"):
        late.ranks


def test_names_its_fields_when_one_is_missing(run):
    with pytest.raises(AttributeError, match="time_s"):
        run.time


def test_survives_pickling():
    whole = fabrisim.run("halo3d:ranks=8", on="example-torus", ppn=1, tables=True)
    copy = pickle.loads(pickle.dumps(whole))
    assert (copy.json, str(copy)) == (whole.json, str(whole))
    assert copy.links.equals(whole.links)
    brief = pickle.loads(pickle.dumps(fabrisim.run("halo3d:ranks=8", on="example-torus", ppn=1)))
    assert brief.digest == whole.digest
    with pytest.raises(fabrisim.InputError, match="tables=True"):
        brief.links
