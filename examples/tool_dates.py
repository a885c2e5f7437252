from datetime import date

from mcp_sdk import mcp_tool


@mcp_tool(name="Days between", read_only=True)
def days_between(start: date, end: date) -> int:
    """Count the days between two dates.

    Args:
        start: The first day, which is not counted.
        end: The last day.
    """
    return (end - start).days
