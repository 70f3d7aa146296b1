"""Lines to rows, by a plan. Nothing here guesses, so a line gives the same items in any chunk."""
