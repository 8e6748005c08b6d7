"""Users' own files into a run's raw/. `importer` is the way in."""
