"""The projected methods as functions. `rock.projected` wraps them as estimators."""

from rock._cluster.clustering import PROJECTED, Method
from rock._projected import clique, doc, enclus, harp, hypergraph, orclus, proclus
from rock._projected.fitting import held_out_agreement, selection

__all__ = ["PROJECTED_METHODS", "held_out_agreement", "selection"]

PROJECTED_METHODS = (
    Method(
        "harp",
        "HARP",
        "The first to try: it works out how many attributes each cluster has.",
        PROJECTED,
        harp.HarpParameters,
        harp.harp,
    ),
    Method(
        "proclus",
        "PROCLUS",
        "Quick on large tables, if you know roughly how many attributes a cluster has.",
        PROJECTED,
        proclus.ProclusParameters,
        proclus.proclus,
        {"variant": "improved"},
    ),
    Method(
        "proclus-classic",
        "PROCLUS, classic",
        "PROCLUS as first published, for comparison. It catches few outliers.",
        PROJECTED,
        proclus.ProclusParameters,
        proclus.proclus,
        {"variant": "classic"},
    ),
    Method(
        "traditional",
        "Traditional baseline",
        "Classic PROCLUS on every attribute, to show what selecting them gains.",
        PROJECTED,
        proclus.ProclusParameters,
        proclus.proclus,
        {"variant": "classic", "n_dims": "all"},
    ),
    Method(
        "orclus",
        "ORCLUS",
        "For numbers only, where a cluster's attributes rise and fall together.",
        PROJECTED,
        orclus.OrclusParameters,
        orclus.orclus,
    ),
    Method(
        "doc",
        "DOC",
        "For the pure cores of clusters. It leaves many rows out.",
        PROJECTED,
        doc.DocParameters,
        doc.doc,
    ),
    Method(
        "fastdoc",
        "FastDOC",
        "DOC for many rows. It finds smaller clusters, so allow it more.",
        PROJECTED,
        doc.FastDocParameters,
        doc.fast_doc,
    ),
    Method(
        "clique",
        "CLIQUE",
        "For readable rules: every dense region on a few attributes.",
        PROJECTED,
        clique.CliqueParameters,
        clique.clique,
    ),
    Method(
        "enclus",
        "ENCLUS",
        "For rules on the attributes that depend on each other the most.",
        PROJECTED,
        enclus.EnclusParameters,
        enclus.enclus,
    ),
    Method(
        "mafia",
        "MAFIA",
        "For rules whose intervals follow the data, in place of an even grid.",
        PROJECTED,
        clique.MafiaParameters,
        clique.mafia,
    ),
    Method(
        "hypergraph",
        "Hypergraph",
        "For categories where each value belongs to one cluster. It groups the values first.",
        PROJECTED,
        hypergraph.HypergraphParameters,
        hypergraph.hypergraph,
    ),
)
