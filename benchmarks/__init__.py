"""Speed, memory and quality, each measured beside a peer in one run."""
