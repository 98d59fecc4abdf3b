"""What the daemon knows between events. All of it is stored with each turn."""

from overland.daemon.state.campaign import Brush, Campaign, Pending
from overland.daemon.state.company import (
    NO_JOURNEY,
    NO_PLAN,
    Company,
    Condition,
    Prompt,
    Traveller,
)
from overland.daemon.state.trip import Entry, Hold, Plan, Trip

__all__ = [
    "NO_JOURNEY",
    "NO_PLAN",
    "Brush",
    "Campaign",
    "Company",
    "Condition",
    "Entry",
    "Hold",
    "Pending",
    "Plan",
    "Prompt",
    "Traveller",
    "Trip",
]
