"""PlanarAlly, joined as a user with the DM role over its web client's Socket.IO protocol."""
