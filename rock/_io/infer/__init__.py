"""Makes every choice that the options leave open. `rules.RULES` lists the guesses in their order."""
