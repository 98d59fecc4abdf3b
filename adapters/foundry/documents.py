"""Foundry's documents as they are stored and sent, and the changes made to them."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct

Document = dict[str, Any]
Action = Literal["create", "update", "delete"]

SCOPE = "overland"
"""The key under `flags` that marks a document as ours."""
OWNER = 3

_EMBEDDED = ("drawings", "notes", "pages", "regions", "tokens", "items")
_OPERATOR = "__$OPERATOR$__"


class Write(Struct, frozen=True):
    """A request to change documents of one type."""

    type: str
    action: Action
    items: list[Any]
    """Documents to create, changes that each have an `_id`, or ids to delete."""
    parent: str | None = None
    options: Document = {}


class Change(Struct, frozen=True):
    """A write that the server has carried out, for us or for anyone else."""

    type: str
    action: Action
    result: list[Any]
    operation: Document
    user: str
    """Who the server says made it."""
    ours: bool
    side_effect: bool = False

    @property
    def parent_id(self) -> str:
        return str(self.operation.get("parentUuid")).partition(".")[2]

    @property
    def ids(self) -> list[str]:
        return [item if isinstance(item, str) else item["_id"] for item in self.result]

    def applied(self, item: Any, before: Document | None) -> Document | None:
        """What one item of the result makes of a document. None if there is none now."""
        if self.action == "create":
            return dict(item)
        if self.action == "delete" or before is None:
            return None
        return before | item if self.operation.get("recursive") is False else merged(before, item)

    def apply_to(self, documents: dict[str, Document]) -> None:
        for key, item in zip(self.ids, self.result, strict=True):
            if after := self.applied(item, documents.get(key)):
                documents[key] = after
            else:
                documents.pop(key, None)


def merged(document: Document, changes: Document) -> Document:
    """A copy with an update merged in, in any of the notations of v12 to v14."""
    result = dict(document)
    for path, change in changes.items():
        key, _, rest = path.partition(".")
        value, old = {rest: change} if rest else change, result.get(key)
        operator = value.get(_OPERATOR) if isinstance(value, dict) else None
        if key.startswith("-=") or operator == "ForcedDeletion":
            result.pop(key.removeprefix("-="), None)
        elif key.startswith("==") or operator:
            result[key.removeprefix("==")] = value.get("value") if operator else value
        elif isinstance(value, dict):
            result[key] = merged(old if isinstance(old, dict) else {}, value)
        elif key in _EMBEDDED and _are_documents(old) and _are_documents(value):
            children = by_id(result[key])
            children |= {new["_id"]: merged(children.get(new["_id"], {}), new) for new in value}
            result[key] = list(children.values())
        else:
            result[key] = value
    return result


def by_id(documents: Iterable[Document]) -> dict[str, Document]:
    return {document["_id"]: document for document in documents}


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


def flag(document: Document, name: str) -> Any:
    """One of Overland's own marks on a document."""
    return dig(document, f"flags.{SCOPE}.{name}")


def own_key(document: Document) -> str | None:
    """The key that Overland wrote a document under. A copy has its flags, but is not ours."""
    key = flag(document, "key")
    return key if isinstance(key, str) and flag(document, "id") in (None, document["_id"]) else None


def _are_documents(value: object) -> bool:
    return isinstance(value, list) and all(dig(item, "_id") for item in value)
