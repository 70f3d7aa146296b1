"""What every layer needs: errors, checks, progress, threads, memory and files."""
