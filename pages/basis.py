"""Which columns form the clusters, which describe them, and which is the weight."""

from rock._ui import basis_page, shell

shell.guard()
basis_page.draw()
