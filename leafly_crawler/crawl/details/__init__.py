"""Pages and files that add to the rows once the menus are read."""
