"""A command is one small function whose decorator states its rights and its line of help."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from overland.adapters.events import PREFIX, Said
from overland.adapters.world import User
from overland.daemon.state import Company
from overland.daemon.turn import Turn
from overland.daemon.wording.phrases import listing
from overland.rules.errors import InputError, did_you_mean
from overland.rules.limits import MAX_COMMAND_LENGTH

Right = Literal["anyone", "player", "director"]
"""A "player" command checks for itself that the member is the sender's own."""

# What a button adds to say which prompt, party or member it belongs to.
_TAG = re.compile(r"(?:^| )(ref-[0-9a-f]{8}|(?:party|member)-\d+)$")


@dataclass(frozen=True)
class Call:
    turn: Turn
    said: Said
    rest: str
    """What follows the command's name."""
    named: Company | None
    """The party that the button belongs to, or that "for NAME" picked."""
    member: str | None
    """A button's member, as "member-3"."""

    @property
    def by(self) -> User:
        return self.said.by

    def company(
        self, fits: Callable[[Company], object] = lambda _: True, otherwise: str = ""
    ) -> Company:
        """The one party that this command can mean."""
        companies = [self.named] if self.named else self.turn.campaign.companies
        if not companies:
            raise InputError(f"There is no party yet. Make one: {PREFIX} party new TOKEN NAME")
        fitting = [company for company in companies if fits(company)]
        if not fitting:
            raise InputError(otherwise)
        asking = [company for company in fitting if company.prompt]
        if len(fitting) > 1 and len(asking) != 1:
            raise InputError(
                f"That could be for {listing([company.name for company in fitting])}. "
                f"Say which: {PREFIX} {self.said.text} for {fitting[0].name}"
            )
        return (asking or fitting)[0]


Handler = Callable[[Call], Awaitable[None]]


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    right: Right
    topic: str
    help: str
    run: Handler


COMMANDS: dict[str, Command] = {}


def command(usage: str, right: Right, help_line: str) -> Callable[[Handler], Handler]:
    """`usage` is the command's one or two lower-case words, then its arguments."""

    def register(run: Handler) -> Handler:
        name = re.split(r" [^a-z]", usage)[0]
        topic = run.__module__.rpartition(".")[2]
        COMMANDS[name] = Command(name, usage, right, topic, help_line, run)
        return run

    return register


async def obey(turn: Turn, said: Said) -> None:
    if len(said.text) > MAX_COMMAND_LENGTH:
        raise InputError(f"That command is over the limit of {MAX_COMMAND_LENGTH:,} characters.")
    text, tag = " ".join(said.text.split()), None
    if match := _TAG.search(text):
        text, tag = text[: match.start()], match[1]
    found, rest = _look_up(text)
    if found.right == "director" and not said.by.director:
        raise InputError(f'Only the Director can use "{found.name}".')
    if rest and found.usage == found.name and not rest.casefold().startswith("for "):
        raise InputError(f'"{found.name}" takes nothing after it.')

    named = _tagged(turn, tag) if tag else None
    for split in re.finditer(r"(?i)(?:^| )for ", rest if found.name != "note" else ""):
        if company := turn.campaign.company_called(rest[split.end() :].strip('"“”')):
            named, rest = company, rest[: split.start()]
            break
    if rest and found.usage == found.name:
        names = [company.name for company in turn.campaign.companies]
        raise InputError(f'There is no party called "{rest[4:]}".{did_you_mean(rest[4:], names)}')
    member = tag if tag and tag.startswith("member-") else None
    await found.run(Call(turn, said, rest, named, member))


def _look_up(text: str) -> tuple[Command, str]:
    words = text.split() or ["help"]
    for size in (2, 1):
        if found := COMMANDS.get(" ".join(words[:size]).casefold()):
            return found, " ".join(words[size:])
    hint = did_you_mean(words[0], COMMANDS) or f" Try {PREFIX} help."
    raise InputError(f'"{words[0][:40]}" is not a command.{hint}')


def _tagged(turn: Turn, tag: str) -> Company:
    for company in turn.campaign.companies:
        members = (f"member-{traveller.id}" for traveller in company.travellers)
        if tag in (company.prompt and company.prompt.ref, f"party-{company.id}", *members):
            return company
    raise InputError("That card has already been answered.")
