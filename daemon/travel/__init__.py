"""The flow of a journey at the table: from events and commands to the rules and back."""
