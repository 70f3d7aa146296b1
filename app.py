"""The dashboard. Start it with `rock`, or with `streamlit run app.py`."""

from rock._ui import shell

shell.run()
