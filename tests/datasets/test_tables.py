import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patchreid.errors import PatchreidError
from patchreid.tables import read_csv, write_csv


def test_formulas_are_escaped_and_numbers_are_not(tmp_path):
    write_csv(tmp_path / "t.csv", ["a", "b"], [["=1+1", -0.5], ["@x", "-y"], ["Zoë", -3]])
    assert (tmp_path / "t.csv").read_bytes().decode() == "a,b\n'=1+1,-0.5\n'@x,'-y\nZoë,-3\n"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text("=+-@'\",;\t\r\n a0é", min_size=1).map(str.strip).filter(bool), max_size=4))
def test_text_survives_a_round_trip(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round trip.csv"
    write_csv(path, ["a", "b"], [(cell, cell) for cell in cells])
    assert read_csv(path, ["a", "b"]) == [{"a": cell, "b": cell} for cell in cells]


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n007,NA\n",
        "\ufeffa,b\r\n007,NA\r\n",
        "a,b\r007,NA",
        "sep=;\na;b;\n007;NA;\n;;\n",
        "b\ta\nNA\t007\n",
        'My people, 2024\n\n A , B\n\n007 , "NA"\n',
    ],
)
def test_spreadsheet_forms_read_the_same(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_csv(tmp_path / "t.csv", ["a", "b"]) == [{"a": "007", "b": "NA"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "needs a header with the columns a, b"),
        (b"a,c\n1,2", "starts with 'a,c'"),
        (b"a,b,A\n1,2,3", "more than one column called 'a'"),
        (b"a,b\n\n1,2,3", "line 3, has more cells"),
        ("a,b\nZoë,1".encode("cp1252"), "CSV UTF-8"),
        ("a,b\n1,2".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_unusable_tables_name_the_cause(tmp_path, data, message):
    (tmp_path / "t.csv").write_bytes(data)
    with pytest.raises(PatchreidError, match=message):
        read_csv(tmp_path / "t.csv", ["a", "b"])
