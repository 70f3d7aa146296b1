"""What a solution's clusters are, how sound they are, and how two solutions differ."""
