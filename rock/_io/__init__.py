"""Files to `Dataset`. A file that is read whole is one chunk; `streaming` keeps many on disk.

1. `formats.parse`: bytes to a `Grid` of text cells.
2. `infer`: from the `ReadOptions` to a `ReadPlan`, by the guesses that `infer.rules.RULES` lists.
3. `apply`: the plan and any chunk to rows. It guesses nothing, and never imports `infer`.
"""

from rock._io.reader import read

__all__ = ["read"]
