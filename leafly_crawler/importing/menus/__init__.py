"""Saved replies of platforms as stores and their menus.

replies, captures  the replies in a file
collection         the first pass, in which each reply is read and its rows wait on disk
pages, stores      whose each page is, of which capture, and whether the pages add up to the menu
listings           the second pass, in which the rows are given their stores
"""
