"""Settings and rules files: reading them, and the ones Overland ships."""
