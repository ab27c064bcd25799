import io
import struct

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from inglenook.documents.file import OLE, File, packed
from tests.support.documents import DOCUMENTS, words

W = nsdecls("w")
_OFFICE = "http://schemas.openxmlformats.org"
_LINKS = f"{_OFFICE}/officeDocument/2006/relationships"
_SPACES = (
    f'xmlns:p="{_OFFICE}/presentationml/2006/main" xmlns:a="{_OFFICE}/drawingml/2006/main" '
    f'xmlns:c="{_OFFICE}/drawingml/2006/chart" xmlns:r="{_LINKS}"'
)


def numbering(level=None, number=None):
    inside = f'<w:ilvl w:val="{level}"/>' * (level is not None)
    inside += f'<w:numId w:val="{number}"/>' * (number is not None)
    return parse_xml(f"<w:numPr {W}>{inside}</w:numPr>")


@pytest.mark.parametrize("names_styles", [False, True])
def test_clauses_are_numbered_by_the_levels_of_their_styles(names_styles):
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        + f'<w:pStyle w:val="Clause{n}"/>' * names_styles
        + f'<w:lvlText w:val="{shown}"/></w:lvl>'
        for n, (form, shown) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    lists = document.part.numbering_part.element
    lists.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="70">{levels}</w:abstractNum>'))
    lists.append(parse_xml(f'<w:num {W} w:numId="70"><w:abstractNumId w:val="70"/></w:num>'))
    for n in range(4):  # each is based on the one before, and only the first names the list
        style = document.styles.add_style(f"Clause{n}", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = document.styles[f"Clause{n - 1}" if n else "Normal"]
        if n < 3:
            style.element.get_or_add_pPr().append(numbering(n or None, None if n else 70))
    for n, name in [(0, "Hire"), (1, "Hours"), (1, "Keys"), (2, "Front"), (3, "Back"), (0, "Pay")]:
        document.add_paragraph(name, f"Clause{n}")
    document.add_paragraph("Aside", "Clause1")._p.pPr.append(numbering(number=0))
    document.add_paragraph("Deposit", "Clause1")
    document.save(saved := io.BytesIO())
    assert " ".join(words(saved.getvalue()).split()) == (
        "1. Hire 1.1 Hours 1.2 Keys (a) Front (b) Back 2. Pay Aside 2.1 Deposit"
    )


def links(**targets):
    inside = "".join(
        f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{inside}</Relationships>'


def shape(name, frame=None, holder=""):
    place = '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" name=""/><p:cNvSpPr/><p:nvPr>{holder}</p:nvPr></p:nvSpPr>'
        f"<p:spPr>{place.format(*frame) if frame else ''}</p:spPr>"
        f"<p:txBody><a:p><a:r><a:t>{name}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def deck(shapes, layout="", chart=""):
    def tree(name, inside):
        return f"<p:{name} {_SPACES}><p:cSld><p:spTree>{inside}</p:spTree></p:cSld></p:{name}>"

    parts = {
        "_rels/.rels": links(officeDocument="ppt/presentation.xml"),
        "ppt/presentation.xml": f"<p:presentation {_SPACES}><p:sldIdLst>"
        '<p:sldId id="256" r:id="slide"/></p:sldIdLst></p:presentation>',
        "ppt/_rels/presentation.xml.rels": links(slide="slide.xml"),
        "ppt/slide.xml": tree("sld", shapes),
        "ppt/_rels/slide.xml.rels": links(slideLayout="layout.xml", chart="charts/chart1.xml"),
        "ppt/layout.xml": tree("sldLayout", layout),
        "ppt/charts/chart1.xml": f"<c:chartSpace {_SPACES}>{chart}</c:chartSpace>",
    }
    return packed({path: xml.encode() for path, xml in parts.items()})


def pptx(boxes):
    return deck("".join(shape(*each) for each in boxes))


def odp(boxes):
    file = File("", (DOCUMENTS / "talk.odp").read_bytes(), "", None, 0)
    content = file.part("content.xml").decode()
    frames = "".join(
        '<draw:frame svg:x="{}mm" svg:y="{}mm" svg:width="{}mm" svg:height="{}mm">'.format(*frame)
        + f"<draw:text-box><text:p>{name}</text:p></draw:text-box></draw:frame>"
        for name, frame in boxes
    )
    start, end = content.index("<draw:page "), content.rindex("</draw:page>")
    page = f"{content[:start]}<draw:page>{frames}{content[end:]}"
    return file.repacked({"content.xml": page.encode()})


def record(kind, *inside, holds_others=False, instance=0):
    data = b"".join(inside)
    return struct.pack("<HHI", instance << 4 | 15 * holds_others, kind, len(data)) + data


def holder(kind, *inside):
    return record(kind, *inside, holds_others=True)


def ppt(boxes, styles=b"", encoding="utf-16-le"):
    shapes = (
        holder(
            0xF004,
            record(0xF010, struct.pack("<4h", y, x, x + width, y + height)),
            holder(
                0xF00D,
                record(3999, struct.pack("<I", 4)),
                record(4000 if encoding == "utf-16-le" else 4008, name.encode(encoding)),
                styles and record(4001, styles),
            ),
        )
        for name, (x, y, width, height) in boxes
    )
    slide = holder(1006, holder(1036, holder(0xF002, holder(0xF003, holder(0xF004), *shapes))))
    listed = holder(4080, record(1011, struct.pack("<5I", 2, 0, 0, 256, 0)))
    data = (main := holder(1000, listed)) + slide
    places = record(6002, struct.pack("<3I", 2 << 20 | 1, 0, len(main)))
    edit = record(4085, struct.pack("<7I", 256, 0x03000000, 0, len(data), 1, 3, 1))
    user = record(4086, struct.pack("<3I8x", 20, 0xE391C05F, len(data + places)))
    return compound_file({"Current User": user, "PowerPoint Document": data + places + edit})


def compound_file(streams):
    """Of two streams, each padded to eight sectors."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        written = f"{name}\0".encode("utf-16-le")
        fields = written, len(written), kind, 1, free, right, child, start, size
        return struct.pack("<64sHBB3I36xIQ", *fields)

    first, second = streams
    head = OLE + b"\xa1\xb1\x1a\xe1"
    head += struct.pack("<16x5H6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0)
    chains = [0xFFFFFFFD, end, *range(3, 10), end, *range(11, 18), end]
    entries = entry("Root Entry", 5, free, 1, end, 0) + entry(first, 2, 2, free, 2, 4096)
    entries += entry(second, 2, free, free, 10, 4096) + entry("", 0, free, free, 0, 0)
    return b"".join(
        [
            (head + bytes(4)).ljust(512, b"\xff"),
            struct.pack("<18I", *chains).ljust(512, b"\xff"),
            entries,
            *(each.ljust(4096, b"\0") for each in streams.values()),
        ]
    )


SLIDES = {
    "down": [(10, 10, 200, 20), (10, 40, 200, 20), (10, 70, 200, 20)],
    "steps": [(10, 52, 50, 30), (80, 48, 50, 30), (150, 50, 50, 30)],
    "headed columns": [
        *[(10, 0, 210, 15), (10, 20, 100, 10), (10, 32, 100, 60)],
        *[(120, 20, 100, 10), (120, 32, 100, 60), (10, 100, 210, 10)],
    ],
    "labels and values": [
        (x, y, width, 12) for y in (10, 25, 40) for x, width in ((10, 40), (90, 120))
    ],
    "cards": [
        (x, y + down, 90, height)
        for y in (10, 70)
        for x in (10, 120)
        for down, height in ((0, 10), (12, 35))
    ],
    "on a ground": [(0, 0, 250, 140), (20, 20, 100, 20), (20, 60, 100, 20)],
}


@pytest.mark.parametrize("make", [pptx, odp, ppt])
@pytest.mark.parametrize("name", SLIDES)
def test_a_slide_is_read_as_it_is_laid_out_and_not_as_it_is_stacked(make, name):
    boxes = [(f"Box{n}", frame) for n, frame in enumerate(SLIDES[name])]
    read = words(make(boxes[1::2] + boxes[::2][::-1]))
    assert read.removeprefix("[slide 1]").split() == [name for name, _ in boxes]


def test_columns_of_hebrew_are_read_from_the_right():
    read = words(pptx([("שתיים", (10, 10, 90, 50)), ("אחת", (120, 10, 90, 50))]))
    assert read.split()[2:] == ["אחת", "שתיים"]


def test_the_title_is_first_and_a_placeholder_is_where_its_layout_puts_it():
    body, title = '<p:ph idx="1"/>', '<p:ph type="title"/>'
    shapes = shape("Foot", (0, 90, 99, 9)) + shape("Body", holder=body)
    shapes += shape("Title", holder=title) + shape("Lead", (0, 20, 99, 9))
    read = words(deck(shapes, layout=shape("", (0, 40, 99, 40), body)))
    assert [w for w in read.split() if w.isalpha()] == ["Title", "Lead", "Body", "Foot"]


def test_a_raised_figure_in_a_charts_title():
    runs = '<a:r><a:t>Area in m</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>2</a:t></a:r>'
    chart = f"<c:chart><c:title><c:tx><c:rich><a:p>{runs}</a:p></c:rich></c:tx></c:title></c:chart>"
    frame = (
        f'<p:graphicFrame><a:graphic><a:graphicData uri="{_OFFICE}/drawingml/2006/chart">'
        '<c:chart r:id="chart"/></a:graphicData></a:graphic></p:graphicFrame>'
    )
    assert "Area in m²" in words(deck(frame, chart=chart))


@pytest.mark.parametrize("encoding", ["utf-16-le", "latin-1"])
def test_raised_and_lowered_figures_in_an_old_presentation(encoding):
    runs = [("ÿþ 10", 0), ("-12", 30), (" H", 0), ("2", -25), ("O 102", 0)]
    written = "".join(each for each, _ in runs)
    styles = struct.pack("<IHIh", len(written) + 1, 0, 0x800, 1) + b"".join(
        struct.pack("<IIhh", len(each), 0xA0000, 18, shift) for each, shift in runs
    )
    assert words(ppt([(written, (0, 0, 9, 9))], styles, encoding)) == "ÿþ 10⁻¹² H₂O 102"
