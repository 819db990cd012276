"""A plot as SVG that looks the same in other programs as in Qt."""

import base64
import re
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from solomic_app.gui.plots.base import Plot

_NAMESPACES = {"": "http://www.w3.org/2000/svg", "xlink": "http://www.w3.org/1999/xlink"}
_SOURCE = f"{{{_NAMESPACES['xlink']}}}href"
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
_POINT = re.compile(f"({_NUMBER}),({_NUMBER})")
_IMAGE_PIXELS = 800


def svg_of(copy: Plot, title: str, pixels_per_inch: int) -> bytes:
    """Draw a plot's copy on paper as SVG.

    Qt's own clip paths outlast the items that they are for, and hide what follows. So what lies inside the axes and
    what lies around them are drawn apart, without any, and the inside is given one here.
    """
    around = (copy.heading, copy.across, copy.up, copy.bar)
    for item in around:
        item.setOpacity(0)
    inside = _drawn(copy, title, pixels_per_inch)
    for item in around:
        item.setOpacity(1)
    copy.box.setOpacity(0)
    root = _drawn(copy, title, pixels_per_inch)

    box = map(str, copy.box.mapRectToScene(copy.box.rect()).getRect())
    clip = ElementTree.SubElement(root, "clipPath", id="axes")
    ElementTree.SubElement(clip, "rect", dict(zip(("x", "y", "width", "height"), box, strict=True)))
    ElementTree.SubElement(root, "g", {"clip-path": "url(#axes)"}).append(inside[-1])
    root.set("version", "1.1")
    root.attrib.pop("baseProfile")
    for element in root.iter():
        if family := element.get("font-family"):  # The reader's computer may lack this one's font.
            element.set("font-family", f"'{family}', sans-serif")
        if element.get("transform") and any(child.get("vector-effect") == "non-scaling-stroke" for child in element):
            _apply_transform(element)
        if _SOURCE in element.attrib:
            _sharpen(element)
    for prefix, address in _NAMESPACES.items():
        ElementTree.register_namespace(prefix, address)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _drawn(copy: Plot, title: str, pixels_per_inch: int) -> ElementTree.Element:
    buffer, area = QBuffer(), QRect(0, 0, copy.view.width(), copy.view.height())
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.SvgTiny12)
    drawing.setOutputDevice(buffer)
    drawing.setResolution(pixels_per_inch)
    drawing.setSize(area.size())
    drawing.setViewBox(area)
    drawing.setTitle(title)
    drawing.setDescription("Drawn by Solomic")
    with QPainter(drawing) as painter:
        if not copy.box.opacity():
            painter.fillRect(area, Qt.GlobalColor.white)
        copy.paint_on(painter, QRectF(area))
    return ElementTree.fromstring(buffer.data().data())


def _sharpen(element: ElementTree.Element) -> None:
    """Enlarge each cell of an image to a block of pixels, since other programs smooth a few cells into a blur."""
    kind, _, data = element.attrib[_SOURCE].partition(",")
    image, buffer = QImage.fromData(base64.b64decode(data)), QBuffer()
    width, height = (side * max(1, _IMAGE_PIXELS // side) for side in (image.width(), image.height()))
    image.scaled(width, height).save(buffer, "PNG")  # type: ignore[call-overload]
    element.set(_SOURCE, f"{kind},{base64.b64encode(buffer.data().data()).decode()}")


def _apply_transform(group: ElementTree.Element) -> None:
    """Move a group's transform into its curves' points.

    Qt writes a curve in the data's units with a "non-scaling" stroke, which most programs scale all the same.
    """
    transform = group.attrib.pop("transform")
    a, b, c, d, right, down = map(float, re.findall(_NUMBER, transform))

    def on_page(point: re.Match[str]) -> str:
        x, y = map(float, point.groups())
        return f"{a * x + c * y + right:.2f},{b * x + d * y + down:.2f}"

    for child in group:
        outline = next((name for name in ("d", "points") if name in child.attrib), None)
        if outline and child.attrib.pop("vector-effect", None) == "non-scaling-stroke":
            child.set(outline, _POINT.sub(on_page, child.attrib[outline]))
        else:
            child.set("transform", transform)
