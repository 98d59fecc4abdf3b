"""Roll20, reached through its chat by a Mod in the game and an extension in the browser."""
