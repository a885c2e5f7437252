import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Union

from mcp_sdk import ToolContext, mcp_tool

Cell = Union[str, int, float, None]
# The sqlite3 module names these only from Python 3.11.
SQLITE_FUNCTION, SQLITE_RECURSIVE = 31, 33


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Cell]]
    has_more: Annotated[bool, "The query has rows beyond the limit."]


@mcp_tool(name="Query SQLite", read_only=True)
def query_sqlite(database: Path, sql: str, context: ToolContext, limit: int = 100) -> Table:
    """Run one SELECT on an SQLite database.

    Args:
        database: The database file, relative to the agent's folder.
        sql: The query.
        limit: The most rows to return.
    """
    reading = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE}
    with closing(sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)) as connection:
        # A read-only connection could still write another file, by ATTACH or VACUUM INTO.
        connection.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
        connection.set_progress_handler(lambda: context.cancelled, 10_000)
        cursor = connection.execute(sql)
        rows = cursor.fetchmany(max(limit, 0) + 1)
        cells = [[cell.hex() if isinstance(cell, bytes) else cell for cell in row] for row in rows[:limit]]
        return Table([column[0] for column in cursor.description or ()], cells, len(rows) > limit)
