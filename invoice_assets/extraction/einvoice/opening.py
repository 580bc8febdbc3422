"""Opens the XML safely, and finds its format and the invoices in it."""

from lxml import etree

from invoice_assets.extraction.einvoice.syntax import Syntax, syntax_of
from invoice_assets.extraction.einvoice.tree import Node, UnreadableXml

ENVELOPE = "StandardBusinessDocument"
MOST_INVOICES = 2_000


def open_documents(xml: bytes) -> list[Node]:
    """At least one."""
    root = _parsed(xml)
    if _name(root.tag) == ENVELOPE:
        contents = [child for child in root if _name(child.tag) != f"{ENVELOPE}Header"]
        if len(contents) != 1:
            raise UnreadableXml(f"The Peppol envelope holds {len(contents)} documents, where it should hold one")
        root = contents[0]
    name, syntax = _name(root.tag)[:60], syntax_of(root.tag)
    if syntax is None:
        raise UnreadableXml(f"The XML is not an e-invoice of a format that is read: its root element is {name}")
    _simplify(root, syntax)
    documents = Node(root, syntax).all("documents", keeps_empty=True)
    if not documents:
        raise UnreadableXml(
            f"The XML is a {syntax.name} {name}, but no invoice or credit note of a version that is read"
        )
    if len(documents) > MOST_INVOICES:
        raise UnreadableXml(f"The XML holds more invoices than the limit of {MOST_INVOICES:,}")
    return documents


def _parsed(xml: bytes) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        huge_tree=True,  # an attached PDF is one text node, which may be over libxml2's 10 MB
    )
    try:
        root = etree.fromstring(xml.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableXml(f"The XML is damaged: {error.msg}") from error
    if root.getroottree().docinfo.doctype:
        # Its entities stay unresolved, so a value could be read with a part missing.
        raise UnreadableXml("The XML has a DOCTYPE, which no e-invoice may have")
    return root


def _simplify(root: etree._Element, syntax: Syntax) -> None:
    """Leaves names without their namespaces, and values in elements."""
    for element in root.iter():
        name = _name(element.tag)
        if syntax.older_names and element is not root:
            name = syntax.older_names.get(f"{element.getparent().tag}/{name}", name)
        element.tag = name
    for element in list(root.iter()) if syntax.has_values_in_attributes else ():
        for name, value in reversed(element.items()):
            element.insert(0, child := etree.Element(_name(name)))
            child.text, child.sourceline = value, min(element.sourceline or 1, 65_535)
        element.attrib.clear()


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]
