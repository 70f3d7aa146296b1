"""Projected clustering: the clusters, and for each the attributes that hold it together.

Numbers are treated as numbers here, and text, booleans and categories as categories.
"""

from rock._projected.simulation import REVIEW_SETS, attribute_scores, error_rate, make_projected, outlier_rate
from rock.projected._clique import Clique
from rock.projected._doc import Doc
from rock.projected._enclus import Enclus
from rock.projected._fastdoc import FastDoc
from rock.projected._harp import Harp
from rock.projected._hypergraph import Hypergraph
from rock.projected._mafia import Mafia
from rock.projected._orclus import Orclus
from rock.projected._proclus import Proclus

__all__ = [
    "REVIEW_SETS",
    "Clique",
    "Doc",
    "Enclus",
    "FastDoc",
    "Harp",
    "Hypergraph",
    "Mafia",
    "Orclus",
    "Proclus",
    "attribute_scores",
    "error_rate",
    "make_projected",
    "outlier_rate",
]
