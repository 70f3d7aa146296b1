"""What each cluster is, how the clusters differ, and why a row is where it is. Any method's run will do."""
