"""Check config.json, then read it into warehouse.duckdb with PyAirbyte."""

import json
import sys
from pathlib import Path

import airbyte


def main(*, full_refresh: bool) -> None:
    source = airbyte.get_source(
        "source-workday-raas",
        local_executable="tap-workday-raas",
        config=json.loads(Path("config.json").read_text()),
    )
    source.check()
    source.read(
        airbyte.DuckDBCache(db_path="warehouse.duckdb"),
        streams="*",
        force_full_refresh=full_refresh,
        write_strategy="replace" if full_refresh else "auto",
    )


main(full_refresh="--full-refresh" in sys.argv)
