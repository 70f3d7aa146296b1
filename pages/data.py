"""How the file was read, with every choice open to correction."""

import streamlit as st

from rock._ui import sales, shell, state, who_is_in
from rock._ui.data_page import columns, missing, other_files, overview
from rock._ui.data_page.file_options import FileOptions

shell.guard()

with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    st.title("Data", anchor=False)
    other_files.paste()

now = state.session()
if refusal := now.refusal:
    seen = overview.refused(refusal)
    FileOptions(refusal.source, refusal.settings, seen.sheets, seen.names, refusal.read_by).draw()
    with st.expander("Saved settings", icon=":material/save:"):
        other_files.apply_settings(refusal.read_by)
else:
    dataset = now.dataset
    overview.reading(dataset)
    with st.container():
        who_is_in.draw(dataset)
    with st.expander("Change how the file is read", icon=":material/tune:"):
        names = [column.name for column in dataset.columns]
        FileOptions(now.source, dataset.settings, dataset.sheets, names, state.read_by).draw()
    if sales.applies(dataset):
        title = "Customers, money and categories" if dataset.layout == "long" else "Categories of the items"
        with st.expander(title, icon=":material/shopping_cart:"):
            sales.draw(dataset, "data")
            sales.columns(dataset)
    with st.container():
        overview.preview(dataset)
    with st.container():
        if dataset.columns:
            columns.table(dataset)
    with st.expander("Roles, scales and values", icon=":material/view_column:"):
        if dataset.columns:
            columns.one_column(dataset)
            st.caption("For all columns")
        columns.all_columns(dataset.settings)
    with st.expander("Missing cells", icon=":material/question_mark:"):
        missing.draw(dataset)
    with st.expander("Classes from a second file", icon=":material/label:"):
        other_files.classes(dataset)
    with st.expander("Saved settings", icon=":material/save:"):
        other_files.saved_settings(dataset.settings)
