"""The world as a tree of documents, each found by id in constant time."""

from dataclasses import dataclass, field

from overland.adapters.practice.changes import Json
from overland.adapters.practice.schema import RequestError

PLAYER, TRUSTED, ASSISTANT, GAMEMASTER = 1, 2, 3, 4


@dataclass(slots=True)
class Document:
    kind: str
    data: Json
    """Its own fields. An update replaces this object, so one that was sent never changes."""
    children: dict[str, dict[str, "Document"]] = field(default_factory=dict)
    """Embedded documents, by type and id."""
    fields: dict[str, str] = field(default_factory=dict)
    """The type held by each field of embedded documents."""

    @property
    def id(self) -> str:
        return str(self.data["_id"])

    def collection(self, kind: str) -> dict[str, "Document"]:
        if kind not in self.children:
            raise RequestError(f"A {self.kind} holds no {kind} documents")
        return self.children[kind]

    def find(self, uuid: str | None) -> "Document":
        """The document at a path such as "Scene.<id>.Token.<id>". No path means this one."""
        found, steps = self, uuid.split(".") if uuid else []
        for kind, document_id in zip(steps[::2], steps[1::2], strict=True):
            if document_id not in found.collection(kind):
                raise RequestError(f"{kind} {document_id} does not exist")
            found = found.children[kind][document_id]
        return found

    def source(self) -> Json:
        """As it is sent: with its children, and never with a password."""
        source = self.data | {
            name: [child.source() for child in self.children[kind].values()]
            for name, kind in self.fields.items()
        }
        if self.kind == "User":
            del source["password"]
        return source
