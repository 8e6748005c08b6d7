"""Bytes in, records out: no network, disk or clock."""
