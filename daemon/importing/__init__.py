"""Gives an imported map to a scene file, or to a live scene."""
