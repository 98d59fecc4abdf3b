"""Parties coming and going: from the config file, by merging, and back again."""

from overland.config.settings import MemberSettings, PartySettings, Settings
from overland.daemon.state import Campaign, Company, Traveller
from overland.rules.journey import Stage
from overland.rules.words import fold

SOURCE = "the config file"


def found_company(campaign: Campaign, token_name: str) -> Company:
    """A party with no members. If its token has stood for one before, it has that one's past."""
    past = next((c for c in campaign.former if fold(c.name) == fold(token_name)), None)
    if past:
        campaign.former.remove(past)
        company = Company(past.id, token_name, trip=past.trip)
    else:
        company = Company(campaign.next_serial(), token_name)
    campaign.companies.append(company)
    return company


def dissolve(campaign: Campaign, company: Company) -> None:
    """End a party. It keeps its list of members, in case of `revive`."""
    if company.active:
        company.amend_journey(stage=Stage.STOPPED)
    if company.trip:
        company.amend_journey(really_at=None)
    company.plan = None
    campaign.companies.remove(company)
    campaign.former.append(company)


def revive(campaign: Campaign, company: Company) -> None:
    """Bring back a dissolved party, and its members from whichever they joined."""
    members = {traveller.id: traveller for traveller in company.travellers}
    for other in campaign.companies:
        members |= {t.id: t for t in other.travellers if t.id in members}
        other.travellers = [t for t in other.travellers if t.id not in members]
    company.travellers = list(members.values())
    campaign.former.remove(company)
    campaign.companies.append(company)


def adopt_configured_parties(campaign: Campaign, settings: Settings) -> None:
    """Changes made in chat stand until that party is itself changed in the file."""
    before = campaign.configured
    campaign.configured = {
        fold(party.token): repr([_summary(member) for member in party.members])
        for party in settings.parties
    }
    for name in before.keys() - campaign.configured.keys():
        if dropped := campaign.company_called(name):
            dissolve(campaign, dropped)
    for party in settings.parties:
        if before.get(fold(party.token)) != campaign.configured[fold(party.token)]:
            _adopt(campaign, party)


def _adopt(campaign: Campaign, party: PartySettings) -> None:
    """Members who have split off, or merged into another party, are updated where they are."""
    company, source = campaign.company_called(party.token), fold(party.token)
    listed = {fold(member.name): member for member in party.members}
    for holder in campaign.companies:
        kept = []
        for old in holder.travellers:
            ours = old.listed_under == source
            if (ours or holder is company) and fold(old.name) in listed:
                kept.append(_traveller(old.id, listed.pop(fold(old.name)), source))
            elif not ours:
                kept.append(old)
        holder.travellers = kept
    if listed or not party.members:
        company = company or found_company(campaign, party.token)
        company.travellers += [
            _traveller(campaign.next_serial(), m, source) for m in listed.values()
        ]


def _summary(member: MemberSettings) -> dict[str, object]:
    return dict(member) | {"activities": sorted(map(str, member.activities))}


def _traveller(serial: int, member: MemberSettings, party: str) -> Traveller:
    sources = dict.fromkeys(("speed", "survival", "trained"), SOURCE)
    return Traveller(serial, **dict(member), sources=sources, listed_under=party)
