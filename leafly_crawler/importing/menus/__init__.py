"""Saved replies of platforms as stores and their menus."""
