"""From the paths that a user names to plain files, and from a file to the replies in it."""
