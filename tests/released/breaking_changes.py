"""Finds what would break a script that was written against an earlier OpenAPI schema."""

LOWER_BOUNDS = ("minimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")


def breaking_changes(old, new):
    for path, operations in old["paths"].items():
        for method, before in operations.items():
            where = f"{method.upper()} {path}"
            after = new["paths"].get(path, {}).get(method)
            if after is None:
                yield f"{where} is gone"
                continue
            before, after = _inline(before, old), _inline(after, new)
            yield from _compare(_request(before), _request(after), where, is_request=True)
            yield from _compare(_responses(before), _responses(after), where, is_request=False)


def _inline(node, document):
    """Put each referenced schema in the place of its reference."""
    if isinstance(node, list):
        return [_inline(one, document) for one in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _inline(document["components"]["schemas"][node["$ref"].rpartition("/")[2]], document)
    inlined = {key: _inline(value, document) for key, value in node.items()}
    for part in inlined.pop("allOf", []):
        inlined |= part
    return inlined


def _request(operation):
    """The parameters and the bodies, as the properties of one object."""
    parameters = operation.get("parameters", [])
    properties = {one["name"]: one["schema"] for one in parameters}
    required = [one["name"] for one in parameters if one.get("required")]
    body = operation.get("requestBody", {})
    bodies = _bodies(body)["properties"]
    return {
        "properties": properties | bodies,
        "required": required + list(bodies) * body.get("required", False),
    }


def _responses(operation):
    return {"properties": {status: _bodies(response) for status, response in operation["responses"].items()}}


def _bodies(message):
    return {"properties": {kind: body["schema"] for kind, body in message.get("content", {}).items()}}


def _compare(old, new, where, is_request):
    """A request may come to accept more. A response may come to hold more, and to promise more."""
    narrow, wide = (old, new) if is_request else (new, old)
    if old.get("type") != new.get("type"):
        yield f"{where} changed its type"
    if narrow.get("nullable") and not wide.get("nullable"):
        yield f"{where} changed whether it may be null"
    for name in set(wide.get("required", [])) - set(narrow.get("required", [])):
        yield f"{where} {name} changed whether it is required"
    if is_request and _accepts_less(old, new):
        yield f"{where} accepts fewer values"
    for name, before in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from _compare(before, new["properties"][name], f"{where} {name}", is_request)
        else:
            yield f"{where} {name} is gone"
    for inner in ("items", "additionalProperties"):
        if isinstance(old.get(inner), dict):
            yield from _compare(old[inner], new.get(inner) or {}, where, is_request)


def _accepts_less(old, new):
    infinite = float("inf")
    return (
        ("enum" in new and not ("enum" in old and set(old["enum"]) <= set(new["enum"])))
        or any(new.get(bound, -infinite) > old.get(bound, -infinite) for bound in LOWER_BOUNDS)
        or any(new.get(bound, infinite) < old.get(bound, infinite) for bound in UPPER_BOUNDS)
    )
