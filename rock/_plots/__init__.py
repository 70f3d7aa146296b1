"""Tables in, figures out. The only folder that imports plotly."""
