"""Visits pages without a browser."""

from streamlit.testing.v1 import AppTest

from rock._base.paths import APP_ROOT
from rock._ui.sweep_page.views import MAP, Plan


def start():
    return AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300).run()


def widget(widgets, label):
    [found] = [one for one in widgets if one.label == label]
    return found


def upload(app, name, content):
    widget(app.file_uploader, "Or upload your own").set_value((name, content, "text/plain")).run()


def plan(session):
    return session.cache.thing(session.study.reading, Plan, Plan)


def small_map(session):
    """Two thetas, so that the Sweep page's map is quick."""
    vars(plan(session)).update(view=MAP, thetas=(0.3, 0.4), step=0.1)


def visit(app, page):
    """The messages of errors on the page. A traceback fails the test."""
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception, (page, app.exception[0].value, app.exception[0].stack_trace[-3:])
    assert app.title
    return [error.value for error in app.error]
