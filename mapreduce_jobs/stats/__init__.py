"""Statistics of groups of rows, with their intervals. Nothing here knows a sector."""
