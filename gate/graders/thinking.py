"""Takes a reasoning model's drafts out of its reply."""

import re

_TAG_OR_JSON_STRING = re.compile(
    r'<(/?)(think(?:ing)?)>|[{\[,:]\s*+"(?:[^"\\]++|\\.)*+"(?=\s*+[,:}\]])', re.DOTALL
)


def without_thinking(text: str) -> str:
    """A tag inside a JSON string is only quoted, and stays."""
    kept, start, position = list[str](), 0, 0
    while found := _TAG_OR_JSON_STRING.search(text, position):
        (closes, name), position = found.groups(), found.end()
        if closes:  # many chat templates put the opening tag in the prompt
            kept, start = [], position
        elif name:
            kept.append(text[start : found.start()])
            end = text.find(f"</{name}>", position)
            start = position = len(text) if end < 0 else end + len(f"</{name}>")
    return "".join([*kept, text[start:]])
