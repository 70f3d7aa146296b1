"""A visitor without a browser, who keeps a key and an address from one session to the next."""

from streamlit.testing.v1 import AppTest

from rock._base.paths import APP_ROOT
from rock._study.keys import new_key
from rock._ui.browser import BROWSER_KEY
from tests.ui import tour


class Visitor:
    def __init__(self, address=(), key=None, page="compare"):
        self.key, self.page = key or new_key(), page
        self.app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
        self.app.session_state[BROWSER_KEY] = self.key
        self.app.query_params.update(address)
        self._checked(self.app.switch_page(f"pages/{page}.py"))

    @property
    def session(self):
        return self.app.session_state.session

    @property
    def address(self):
        return {
            key: value if isinstance(value, str) else value[0] for key, value in self.app.query_params.items()
        }

    def reloaded(self):
        return Visitor(self.address, self.key, self.page)

    def go_to(self, page):
        self.page = page
        return self._checked(self.app.switch_page(f"pages/{page}.py"))

    def control(self, label):
        app = self.app
        return tour.widget([*app.selectbox, *app.multiselect, *app.number_input, *app.slider], label)

    def set(self, label, value):
        return self._checked(self.control(label).set_value(value))

    def click(self, label):
        return self._checked(next(button for button in self.app.button if button.label == label).click())

    def name_first_cluster(self, name):
        self.go_to("clusters")
        return self._checked(next(box for box in self.app.text_input if "name-0" in box.key).set_value(name))

    def upload(self, name, content):
        tour.upload(self.app, name, content)
        assert not self.app.exception
        return self

    def buttons(self):
        return [button.label for button in self.app.button]

    def said(self):
        """Every notice, warning and error on the page."""
        return " ".join(each.value for each in (*self.app.toast, *self.app.warning, *self.app.error))

    def _checked(self, action):
        action.run()
        assert not self.app.exception, (self.app.exception[0].value, self.app.exception[0].stack_trace[-3:])
        return self
