"""The one reader of anyone's table: formats, headers, numbers and dates. `files.read_table` is the way in."""
