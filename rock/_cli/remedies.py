"""Notes and errors as the command line words them: by its flags."""

import shlex

from rock._base.errors import within_bounds
from rock._base.messages import Setting, worded

_OTHER_FLAGS = {"class_column": "class", "columns": "role", "id_column": "id"}


def with_flags(message: str | Exception) -> str:
    return within_bounds(worded(message, _flag))


def _flag(setting: Setting) -> str:
    if setting.of_method:
        from rock._solution.methods import flag_of

        return flag_of(setting.name) or f"--set {setting.name}=VALUE"
    flag, value = _OTHER_FLAGS.get(setting.name, setting.name.replace("_", "-")), setting.value
    if value is None or value is True:
        return f"--{flag}"
    if value is False:
        return f"--no-{flag}"
    if isinstance(value, dict) and all(isinstance(one, dict) and "order" in one for one in value.values()):
        flag, value = "order", {column: ",".join(choice["order"]) for column, choice in value.items()}
    if isinstance(value, dict):
        value = [f"{column}={choice}" for column, choice in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return " ".join(f"--{flag}{'=' if str(one)[:1] == '-' else ' '}{shlex.quote(str(one))}" for one in values)
