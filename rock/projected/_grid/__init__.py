"""What CLIQUE, ENCLUS and MAFIA share: intervals, dense units, regions and flat labels."""
