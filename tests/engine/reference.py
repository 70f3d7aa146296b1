"""ROCK and the centroid method as the paper defines them: slow, exact, and sharing no code with rock/.

Rows are sets. A cluster is a frozenset of row numbers, and a row's number is its rank.
"""

from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import combinations


def exact(number):
    """The decimal as typed, not the nearest binary fraction."""
    return Fraction(str(number))


def ranked(rows):
    """Row positions, in the order of their sorted items."""
    return sorted(range(len(rows)), key=lambda position: sorted(rows[position]))


def jaccard(p, q):
    """None for a row with no items, which is nobody's neighbour."""
    return Fraction(len(p & q), len(p | q)) if p and q else None


def reaches(similarity, theta):
    return similarity is not None and similarity >= exact(theta)


def neighbours(rows, theta, similarity=jaccard):
    return [
        {j for j, q in enumerate(rows) if j != i and reaches(similarity(p, q), theta)}
        for i, p in enumerate(rows)
    ]


def components(near):
    found, seen = [], set()
    for start in range(len(near)):
        if start not in seen:
            component, frontier = set(), {start}
            while frontier:
                component |= frontier
                frontier = set().union(*(near[row] for row in frontier)) - component
            seen |= component
            found.append(frozenset(component))
    return found


def links(near):
    return [[len(p & q) if i != j else 0 for j, q in enumerate(near)] for i, p in enumerate(near)]


def cross_links(link, first, second):
    return sum(link[p][q] for p in first for q in second)


def default_f(theta):
    return (1 - exact(theta)) / (1 + exact(theta))


@cache
def expected_links(a, b, f):
    with localcontext(prec=60):
        a, b = Decimal(a), Decimal(b)
        if f == 0:
            return (a + b) * (a + b).ln() - a * a.ln() - b * b.ln()
        e = 1 + 2 * Decimal(f.numerator) / f.denominator
        return (a + b) ** e - a**e - b**e


def paper_goodness(link, f):
    def goodness(first, second):
        between = cross_links(link, first, second)
        # Fewer digits than were worked with, so that equal quotients are equal numbers.
        return Context(prec=45).divide(between, expected_links(len(first), len(second), f)) or None

    return goodness


def balanced_goodness(link):
    def volume(cluster):
        return sum(sum(link[p]) for p in cluster)

    def goodness(first, second):
        between = cross_links(link, first, second)
        return Fraction(between, volume(first) * volume(second)) if between else None

    return goodness


def squared_distance(first, second):
    """Between the centroids of two lists of rows."""

    def share(item, rows):
        return Fraction(sum(item in row for row in rows), len(rows))

    return sum((share(item, first) - share(item, second)) ** 2 for item in set().union(*first, *second))


def centroid_nearness(rows):
    return lambda first, second: -squared_distance([rows[p] for p in first], [rows[q] for q in second])


def singletons(n):
    return [frozenset([row]) for row in range(n)]


def merges(clusters, score):
    """Each (first, second, score), best first, until `score` is None for every pair."""
    score, done = cache(score), []
    while True:
        pairs = [(p, q, score(p, q)) for p, q in combinations(sorted(clusters, key=min), 2)]
        pairs = [pair for pair in pairs if pair[2] is not None]
        if not pairs:
            return done
        # max() keeps the first of equals, and the pairs are in order of their ranks.
        done.append(max(pairs, key=lambda pair: pair[2]))
        clusters = after(clusters, done[-1:])


def after(clusters, steps):
    for first, second, _ in steps:
        clusters = [cluster for cluster in clusters if cluster not in (first, second)] + [first | second]
    return clusters


def states(n, steps):
    return [after(singletons(n), steps[:count]) for count in range(len(steps) + 1)]


def default_min_size(n):
    return min(5, max(1, n // 50))


def cut(all_states, k, min_size):
    """The clusters that count in the last state with at least k, or else in the last with the most."""
    counted = [{cluster for cluster in state if len(cluster) >= min_size} for state in all_states]
    wanted = min(k, max(map(len, counted)))
    return [state for state in counted if len(state) >= wanted][-1]


def criterion(link, clusters, f):
    return sum(
        len(cluster) * cross_links(link, cluster, cluster) / 2 / len(cluster) ** float(1 + 2 * f)
        for cluster in clusters
    )


def best_clusters(row, representatives, theta, f):
    """The clusters that tie for a further row, given each one's subset L. {-1} for an outlier."""
    scores = [
        round(
            sum(reaches(jaccard(row, other), theta) for other in subset) / (len(subset) + 1) ** float(f), 12
        )
        for subset in representatives
    ]
    best = max(scores, default=0)
    return {cluster for cluster, score in enumerate(scores) if score == best} if best else {-1}


def partition(labels):
    """The clusters of a label vector, without the outliers."""
    labels = list(labels)
    return {frozenset(i for i, own in enumerate(labels) if own == label) for label in set(labels) - {-1}}
