"""Lessons on why links differ from distances."""

from rock._ui import learn_page, shell

shell.guard()

learn_page.draw()
