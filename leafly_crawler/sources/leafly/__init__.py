"""Leafly's pages and replies."""
