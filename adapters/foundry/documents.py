"""Foundry's documents as they are stored and sent: plain JSON objects."""

from hashlib import blake2b
from typing import Any

Document = dict[str, Any]

SCOPE = "overland"
"""The key under `flags` that marks a document as ours."""
OWNER = 3


def document_id(*parts: object) -> str:
    """A valid Foundry id that is always the same for the same parts."""
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def dig(data: object, path: str) -> Any:
    """The value at a dotted path, or None if anything on the way is missing."""
    for key in path.split("."):
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data
