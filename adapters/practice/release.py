"""Which Foundry the table behaves like."""

from msgspec import Struct

VERSIONS = ("12.331", "13.351", "14.365", "14.366", "14.369")


class Quirks(Struct, frozen=True, kw_only=True):
    """Behaviour that nobody has confirmed on a real server. A client must work either way.

    Each default is the likelier behaviour.
    """

    join_page_redirects: bool = False
    """`GET /join` answers 302, not 200."""
    join_renews_cookie: bool = False
    join_data_lists_active_users: bool = True
    empty_password_allowed: bool = True
    v12_session_in_query: bool = True
    """Otherwise v12 reads the cookie, as v14 does."""
    second_socket_hears_writes: bool = True
    """A write is broadcast to the sender's other sockets."""
    secrets_reach_everyone: bool = True
    """Otherwise players are not sent other people's whispers."""
    dotted_results: bool = False
    """Updates are reported as {"text.content": ...}, not as nested objects."""
    no_change_is_empty: bool = True
    """An update that changes nothing has an empty result. Otherwise it has the bare id."""
    missing_id_is_error: bool = True
    """Otherwise updating or deleting a missing document is skipped."""
    create_replaces: bool = True
    """Creating a top-level document with a taken id replaces it. Otherwise that is an error."""
    embedded_arrays_merge: bool = True
    """Children listed in a parent's update are merged by id. Otherwise the rest are removed."""
    unknown_keys_dropped: bool = True
    fractions_refused: bool = True
    """Otherwise a fraction in an integer field is rounded."""
    side_effects_in_ack: bool = False
    """In v14, a write with side effects is acknowledged as {"results": [...]}."""
    assistants_edit_scenes: bool = True
    """Otherwise Scenes, Tiles, Folders and, before v14, Regions need the Gamemaster role."""
    assistants_pause: bool = True
    pause_stops_tokens: bool = False
    """Players cannot move tokens while the game is paused."""


class Release(Struct, frozen=True):
    generation: int
    build: int
    quirks: Quirks

    @classmethod
    def of(cls, version: str, quirks: Quirks | None = None) -> "Release":
        generation, build = version.split(".")
        return cls(int(generation), int(build), quirks or Quirks())

    @property
    def version(self) -> str:
        return f"{self.generation}.{self.build}"

    @property
    def join_key(self) -> str:
        return "userId" if (self.generation, self.build) >= (14, 366) else "userid"

    @property
    def checks_origin(self) -> bool:
        return (self.generation, self.build) >= (14, 369)

    @property
    def session_in_query(self) -> bool:
        return self.generation == 13 or (self.generation == 12 and self.quirks.v12_session_in_query)
