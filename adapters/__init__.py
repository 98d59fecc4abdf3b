"""Tabletops: the protocol they all speak, and a folder for each one."""
