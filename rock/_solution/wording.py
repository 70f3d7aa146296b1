"""A solution in words: its title, what was sampled, and what is wrong with it."""

from rock._solution.solution import Solution


def title_of(solution: Solution) -> str:
    return solution.title


def subtitle_of(solution: Solution) -> str:
    return solution.subtitle


def sample_note_of(solution: Solution) -> str | None:
    return solution.sample_note


def warnings_of(solution: Solution) -> list[str]:
    return solution.warnings
