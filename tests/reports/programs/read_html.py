"""Prints what a browser would find in a page, as JSON. Fails if its tags do not nest."""
import json
import sys
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open: list[str] = []
        self.elements: set[str] = set()
        self.attributes: set[str] = set()
        self.text = ""
        self.pictures: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.add(tag)
        self.attributes.update(name for name, _ in attrs)
        if tag == "svg":
            self.pictures.append("")
        if tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop() == tag, tag

    def handle_data(self, data: str) -> None:
        self.text += data
        if "svg" in self.open:
            self.pictures[-1] += data + "\n"


page = Page()
with open(sys.argv[1], encoding="utf-8") as file:
    page.feed(file.read())
assert not page.open, page.open
print(json.dumps({"elements": sorted(page.elements), "attributes": sorted(page.attributes),
                  "text": page.text, "pictures": page.pictures}))
