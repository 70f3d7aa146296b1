"""A solution: rows with their clusters, the clusters' names, and where they came from."""
