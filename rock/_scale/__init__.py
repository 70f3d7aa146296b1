"""Data of any size: files read in chunks, clustered by a sample, and labelled here or on Dask.

1. `sources`: a file to grids of cells, a few megabytes at a time.
2. `stream`: those grids on disk, and which of their lines are rows.
3. `tallies`: the reader's choices, from counts over all rows.
4. `clustering` and `labelling`: the work of the two commands. `folders` labels many files.
"""
