"""Brings the config file's parties into the campaign."""

from overland.config.settings import MemberSettings, Settings
from overland.daemon.state import Campaign, Company, Traveller
from overland.rules.words import fold

SOURCE = "the config file"


def adopt_configured_parties(campaign: Campaign, settings: Settings) -> None:
    """Changes made in chat stand until that party is itself changed in the file."""
    before, campaign.configured = campaign.configured, {}
    for party in settings.parties:
        name = fold(party.token)
        campaign.configured[name] = repr([_summary(member) for member in party.members])
        if before.get(name) == campaign.configured[name]:
            continue
        company = campaign.company_called(name) or found_company(campaign, party.token)
        names = {fold(member.name) for member in party.members}
        from_chat = [t for t in company.travellers if t.sources.get("member") != SOURCE]
        company.travellers = [
            *(_traveller(campaign, member) for member in party.members),
            *(traveller for traveller in from_chat if fold(traveller.name) not in names),
        ]
    for name in before.keys() - campaign.configured.keys():
        if dropped := campaign.company_called(name):
            campaign.companies.remove(dropped)


def found_company(campaign: Campaign, token_name: str) -> Company:
    company = Company(campaign.next_serial(), token_name)
    campaign.companies.append(company)
    return company


def _summary(member: MemberSettings) -> dict[str, object]:
    return dict(member) | {"activities": sorted(map(str, member.activities))}


def _traveller(campaign: Campaign, member: MemberSettings) -> Traveller:
    sources = dict.fromkeys(("member", "speed", "survival", "trained"), SOURCE)
    return Traveller(campaign.next_serial(), **dict(member), sources=sources)
