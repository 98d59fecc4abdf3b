"""The journal entries behind map notes, which lend a note their name and their secrecy."""

from collections.abc import Iterable

from overland.adapters.foundry.documents import Change, Document, dig
from overland.adapters.foundry.session import Session, together

_INHERIT, _LIMITED = -1, 1


class Entries:
    def __init__(self) -> None:
        self._known: dict[str, Document] = {}
        """The name and ownership of entries and their pages. Empty for one that does not exist."""

    def unknown(self, notes: Iterable[Document]) -> set[str]:
        return {note["entryId"] for note in notes if note.get("entryId")} - self._known.keys()

    async def fetch(self, session: Session, entry_ids: Iterable[str]) -> None:
        async def fetch_one(entry_id: str) -> None:
            self._keep(entry_id, await session.find("JournalEntry", _id=entry_id))

        await together(*map(fetch_one, entry_ids))

    def absorb(self, change: Change) -> bool:
        """Returns whether any note may read differently now."""
        changed = False
        for key, item in zip(change.ids, change.result, strict=True):
            if key in self._known or change.parent_id in self._known:
                before = self._known.get(key)
                self._keep(key, change.applied(item, before))
                changed |= before != self._known[key]
        return changed

    def as_seen(self, note: Document) -> Document:
        """The note with the text that it shows, and hidden unless every player can see it."""
        entry, page = (self._known.get(note.get(key) or "") for key in ("entryId", "pageId"))
        levels = (dig(linked, "ownership.default") for linked in (page, entry))
        level = next((level for level in levels if level not in (None, _INHERIT)), _LIMITED)
        return {
            "x": note["x"],
            "y": note["y"],
            "text": note.get("text") or dig(page, "name") or dig(entry, "name"),
            "hidden": level < _LIMITED or (entry is None and bool(note.get("entryId"))),
        }

    def _keep(self, key: str, document: Document | None) -> None:
        document = document or {}
        self._known[key] = {k: document[k] for k in ("name", "ownership") if k in document}
        for page in document.get("pages", ()):
            self._keep(page["_id"], page)
