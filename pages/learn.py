from rock._ui import shell, widgets

shell.guard()
widgets.heading("Learn", "")
