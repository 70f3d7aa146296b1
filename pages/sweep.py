"""ROCK at each k, or over a grid of theta and k."""

from rock._ui import shell, state, sweep_page, widgets

shell.guard()
widgets.heading(
    "Sweep theta and k", "See how the result changes with the settings, and take the one you prefer."
)

if solution := state.result(state.ROCK):
    sweep_page.draw(solution)
