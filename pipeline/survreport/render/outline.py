"""Numbers a rendered report's headings, tables and figures, and fills in its contents and cross-references."""

from collections.abc import Iterator
from itertools import count
from string import ascii_uppercase

from lxml.html import HtmlElement
from lxml.html.builder import CLASS, LI, OL, SPAN, A, P

from survreport.render.words import words


def complete(page: HtmlElement) -> None:
    names = dict(_number_sections(page)) | dict(_number_captions(page))
    names["answer"] = words()["outline"]["answer"]
    _list_contents(page)
    for table in page.find_class("table"):
        _explain_absences(table)
    for link in page.find_class("ref"):
        name = link.get("href", "").removeprefix("#")
        target = next((prefix + name for prefix in ("", "table-", "figure-") if prefix + name in names), name)
        link.text = names.get(target)
        link.set("href", f"#{target}")
    for group in page.find_class("refs"):
        _keep_live_references(group)
    for link in page.find_class("ref"):
        if not link.text:
            link.text = words()["outline"]["omitted"]
            link.drop_tag()


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def _number_sections(page: HtmlElement) -> Iterator[tuple[str, str]]:
    """Yields each heading's id and the name by which it is cited."""
    numbers, letters = map(str, count(1)), iter(ascii_uppercase)
    for section in page.xpath("//main/section[h2]"):
        kind = "appendix" if "appendix" in section.classes else "section"
        number = next(letters if kind == "appendix" else numbers)
        _prefix(section.find("h2"), number)
        yield _id(section, number), f"{words()['outline'][kind]}\N{NO-BREAK SPACE}{number}"
        for position, heading in enumerate(section.iter("h3"), 1):
            _prefix(heading, f"{number}.{position}")
            yield (
                _id(heading, f"{number}.{position}"),
                f"{words()['outline'][kind]}\N{NO-BREAK SPACE}{number}.{position}",
            )


def _number_captions(page: HtmlElement) -> Iterator[tuple[str, str]]:
    for kind, tag in (("table", "caption"), ("figure", "figcaption")):
        for number, caption in enumerate(page.iter(tag), 1):
            name = f"{words()['outline'][kind]}\N{NO-BREAK SPACE}{number}"
            _prefix(caption, f"{words()['outline'][kind]} {number}.")
            caption.getparent().set("data-number", str(number))
            yield _id(caption.getparent(), f"{kind}-{number}"), name


def _list_contents(page: HtmlElement) -> None:
    def entry(target: HtmlElement, heading: HtmlElement) -> HtmlElement:
        number = heading[0].text
        title = text_of(heading).removeprefix(number.strip())
        return LI(A(SPAN(CLASS("number"), number), title, href=f"#{target.get('id')}"))

    sections, appendices = page.get_element_by_id("contents").findall("ol")
    for section in page.xpath("//main/section[h2]"):
        item = entry(section, section.find("h2"))
        if parts := [entry(heading, heading) for heading in section.iter("h3")]:
            item.append(OL(*parts))
        (appendices if "appendix" in section.classes else sections).append(item)


def _explain_absences(table: HtmlElement) -> None:
    reasons: dict[str, dict[str, None]] = {}
    for absent in table.find_class("absent"):
        reasons.setdefault(absent.text.capitalize(), {})[absent.get("title")] = None
    if reasons:
        if not table.find_class("note"):
            table.append(P(CLASS("note")))
        why = (f" {shown}: {words()['outline']['or'].join(whys)}." for shown, whys in reasons.items())
        table.find_class("note")[-1].append(SPAN("".join(why)))


def _keep_live_references(group: HtmlElement) -> None:
    """Drop references to parts that this report lacks, and replace the whole remark if none is left."""
    links = group.find_class("ref")
    live = [link for link in links if link.text]
    if not live:
        group[:], group.text = [], group.get("data-otherwise", "")
        return
    closing = links[-1].tail
    for link in links:
        link.tail = closing if link is live[-1] else ", " if link.text else ""
        if not link.text:
            link.drop_tree()


def _id(element: HtmlElement, number: str) -> str:
    element.set("id", element.get("id") or f"part-{number}")
    return str(element.get("id"))


def _prefix(element: HtmlElement, number: str) -> None:
    label = SPAN(CLASS("number"), f"{number} ")
    label.tail, element.text = element.text, None
    element.insert(0, label)
