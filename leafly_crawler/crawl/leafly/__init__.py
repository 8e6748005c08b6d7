"""The plan for leafly.com."""
