"""Brings models of earlier formats, and the rules in them, up to the present one."""

from typing import Any

Plain = dict[str, Any]


def from_format_1(model: Plain) -> Plain:
    return model | {"agreement": None, "rule": _rule_from_format_1(**model["rule"])}


def _rule_from_format_1(family: str, kind: str, parts: Plain) -> Plain:
    """Such a rule put a blank row in a cluster, and a projected one did not split multi-select answers."""
    parts = dict(parts)
    if family == "projected":
        del parts["format"]
        baskets = parts.pop("baskets")
        attributes = [
            each | {"item": ["", each["name"]] if baskets else []} for each in parts.pop("attributes")
        ]
        schema = {"attributes": attributes, "baskets": baskets, "format_1": True}
        own = {"numbers": parts.pop("clusters"), "schema": schema}
        return parts | own | {"kind": "likelihood-ratio" if kind == "likelihood" else kind}
    items = parts.pop("items")
    if kind == "neighbours":
        return parts | {"kind": kind, "representatives": {"items": items, "rows": parts["representatives"]}}
    return parts | {"kind": kind, "vocabulary": items, "places_blank_rows": True}


def from_format_2(model: Plain) -> Plain:
    items, rule = _vocabulary_from_format_2(model["items"]), rule_from_format_2(model["rule"])
    return model | {"items": items, "rule": rule, "aliases": {}, "simulation": None}


def rule_from_format_2(rule: Plain) -> Plain:
    """Studies of format 1 hold such rules too."""
    rule = dict(rule)
    if rule["kind"] == "remembering":
        rule |= {"kind": "exceptions", "general": rule_from_format_2(rule["general"])}
    if "vocabulary" in rule:
        rule["vocabulary"] = _vocabulary_from_format_2(rule["vocabulary"])
    if rows := rule.get("representatives"):
        rule["representatives"] = rows | {"items": _vocabulary_from_format_2(rows["items"])}
    if scoring := rule.get("scoring"):
        scales = [{"is_share": False} | scale for scale in scoring["scales"]]
        rule["scoring"] = {"scales": scales, "usual_extremity": scoring["usual_vigour"], "centred": []}
        rule["scoring"]["straight_lining"] = {"columns": [], "answers": []}
    if rule["kind"] in ("likelihood", "likelihood with scores"):
        rule["temperature"] = 1.0
    if schema := rule.pop("schema", None):
        options = dict.fromkeys(("keeps_answers_whole", "places_blank_rows"), schema["format_1"])
        rule["encoding"] = {"features": schema["attributes"], "baskets": schema["baskets"], **options}
    if rule.get("cut") == "nan":
        rule["cut"] = None
    return rule


def _vocabulary_from_format_2(vocabulary: Plain) -> Plain:
    later = {"is_share": False, "listed": [], "codes": []}
    return vocabulary | {"schema": [later | attribute for attribute in vocabulary.get("schema", ())]}
