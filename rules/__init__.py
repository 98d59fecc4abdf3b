"""The travel rules: pure and synchronous, with dice passed in."""
