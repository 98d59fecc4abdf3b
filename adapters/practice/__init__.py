"""The practice table: a stand-in for a Foundry server, with a web page to play on.

It is written from public descriptions of Foundry's protocol, and knows nothing of travel.
"""
