"""Read a report's exports as analysts do, and compare every value with Workday's own answer.

Usage: read_exports.py NAME < the report's JSON. The files are NAME.parquet, NAME.xlsx and NAME.jsonl.
"""

import datetime as dt
import json
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import duckdb
import numpy
import openpyxl
import pandas
import pyarrow
import pyarrow.parquet
from openpyxl.utils.escape import unescape

Row = dict[str, Any]


def typed(sent: Any, kind: Any) -> Any:
    """Give a value in Workday's notation as Python's own. The suite checks the types apart."""
    if pyarrow.types.is_list(kind):
        return [typed_row(row, kind.value_type) for row in sent] if sent else None
    if sent is None or pyarrow.types.is_string(kind):
        return sent
    if pyarrow.types.is_decimal(kind):
        return Decimal(sent)
    if pyarrow.types.is_boolean(kind):
        return sent in ("1", True)
    if pyarrow.types.is_date(kind):
        return dt.date.fromisoformat(sent[:10])
    return dt.datetime.fromisoformat(sent).astimezone(dt.UTC)


def typed_row(row: Row, fields: Any) -> Row:
    assert set(row) <= {field.name for field in fields}, "a column is missing"
    return {field.name: typed(row.get(field.name), field.type) for field in fields}


def plain(value: Any) -> Any:
    """Undo what pandas wraps values in."""
    if isinstance(value, dict):
        return {name: plain(cell) for name, cell in value.items()}
    if isinstance(value, list | numpy.ndarray):
        return [plain(row) for row in value]
    return None if pandas.isna(value) else value


def sheets_of(
    name: str, rows: list[Row], fields: Any
) -> Iterator[tuple[str, list[Row]]]:
    """Give each sheet's own columns. The suite checks those that lead to the parent apart."""
    groups = [field for field in fields if pyarrow.types.is_list(field.type)]
    yield (
        name,
        [{f.name: row[f.name] for f in fields if f not in groups} for row in rows],
    )
    for group in groups:
        children = [child for row in rows for child in row[group.name] or []]
        yield from sheets_of(group.name, children, group.type.value_type)


def from_excel(cell: Any, want: Any) -> Any:
    """Give a cell the type of the wanted value, if that changes no digit of it."""
    if cell in (None, ""):
        return "" if want == "" else None
    if isinstance(want, Decimal):
        return Decimal(cell if isinstance(cell, str) else f"{cell:.15g}")
    if isinstance(want, dt.datetime):
        return (
            dt.datetime.fromisoformat(cell)
            if isinstance(cell, str)
            else cell.replace(tzinfo=dt.UTC)
        )
    if isinstance(want, dt.date):
        return dt.date.fromisoformat(cell) if isinstance(cell, str) else cell.date()
    return unescape(cell) if isinstance(cell, str) else cell


def expect(reader: str, got: list[Row], want: list[Row]) -> None:
    for got_row, want_row in zip(got, want, strict=True):
        assert got_row == want_row, f"{reader}:\n got {got_row}\nwant {want_row}"


def main(name: str) -> None:
    schema = pyarrow.parquet.read_schema(f"{name}.parquet")
    want = [
        typed_row(row, schema) for row in json.load(sys.stdin).get("Report_Entry", [])
    ]

    duckdb.execute("set timezone = 'UTC'")
    table = duckdb.read_parquet(f"{name}.parquet")
    expect(
        "DuckDB",
        [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()],
        want,
    )
    expect(
        "pandas", plain(pandas.read_parquet(f"{name}.parquet").to_dict("records")), want
    )

    with open(f"{name}.jsonl", encoding="utf-8") as file:
        as_text = (json.loads(line, parse_float=str, parse_int=str) for line in file)
        expect("json", [typed_row(row, schema) for row in as_text], want)

    workbook = openpyxl.load_workbook(f"{name}.xlsx")
    frames = pandas.read_excel(
        f"{name}.xlsx", sheet_name=None, dtype=object, keep_default_na=False
    )
    for title, rows in sheets_of(name, want, schema):
        sheet = workbook[title]
        assert sheet.freeze_panes == "A2"
        assert all(cell.data_type != "f" for row in sheet for cell in row), (
            "a cell is a formula"
        )
        header, *cells = sheet.values
        for reader, got in (
            ("openpyxl", [dict(zip(header, row, strict=True)) for row in cells]),
            ("read_excel", frames[title].to_dict("records")),
        ):
            converted = [
                {c: from_excel(g[c], w[c]) for c in w}
                for g, w in zip(got, rows, strict=True)
            ]
            expect(reader, converted, rows)
    print(len(want))


main(sys.argv[1])
