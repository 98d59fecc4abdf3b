"""Lists as sheets store them."""

from overland.adapters.foundry.documents import Document, dig


def listed(data: object, path: str) -> list[Document]:
    value = dig(data, path)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def items(actor: Document, *kinds: str) -> list[Document]:
    return [item for item in listed(actor, "items") if item.get("type") in kinds]
