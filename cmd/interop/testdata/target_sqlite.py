"""A SQLite target that leaves types, batching and activation to the Meltano SDK's SQL sink."""

import decimal
import pathlib
import sqlite3
from typing import Any

from singer_sdk.sql import SQLConnector, SQLSink, SQLTarget

# The driver takes no Decimal.
sqlite3.register_adapter(decimal.Decimal, str)


class Connector(SQLConnector):  # type: ignore[misc]
    def get_sqlalchemy_url(self, config: dict[str, Any]) -> str:
        return "sqlite:///warehouse.db"


class Sink(SQLSink):  # type: ignore[misc]
    connector_class = Connector

    def setup(self) -> None:
        """Tell the test that the stream has arrived."""
        super().setup()
        pathlib.Path(f"{self.stream_name}.arrived").touch()

    def generate_insert_statement(self, *args: Any) -> Any:
        """Merge on the key, which the SDK leaves to each target."""
        return super().generate_insert_statement(*args).prefix_with("OR REPLACE")


class Target(SQLTarget):  # type: ignore[misc]
    name = "target-sqlite"
    default_sink_class = Sink


Target.cli()
