from rock._ui import shell

shell.guard()
