"""Foundry VTT v12 to v14, spoken to as an ordinary user with no module installed."""
