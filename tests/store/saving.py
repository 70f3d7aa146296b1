import json

from rock._solution.stored_rules import restored_rule, stored_rule
from rock._store.format import to_plain
from rock._store.model import MODEL, AnyRule


def opened(plain):
    with MODEL.checking():
        return restored_rule(MODEL.convert(plain, AnyRule))


def saved_again(rule):
    """The rule after a way through JSON text."""
    return opened(json.loads(json.dumps(to_plain(stored_rule(rule)), allow_nan=False)))
