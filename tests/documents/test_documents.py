import io
from email.message import EmailMessage

import docx
import pytest
from PIL import Image

from inglenook.common.errors import InglenookError
from inglenook.documents import readers
from inglenook.documents.file import File, packed
from inglenook.documents.office import xml_parts
from tests.support import INPUTS
from tests.support.documents import DOCUMENTS, reading, words
from tests.support.files import pdf

TEXT = "name,café\nZoë,“5 €”\n"
LETTERS = ["letter.docx", "letter.odt", "letter.doc", "letter.rtf"]
TABLE = """\
| Room | Mon | Tue | Wed |
| --- | --- | --- | --- |
| Hall | Choir | Choir (merged) | Chess |
| Loft |  | Yoga |  |
| Loft (merged) | Art |  | Judo |"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, newline):
    assert words(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Article;Prix\nCafé;2,50 €\nCrème brûlée;6,00 €", "cp1252"),
        ("明天上午九点在图书馆门口集合，请带好雨伞和午饭。", "gbk"),
        ("Полей цветы в пятницу, а в субботу закрой окна.", "cp1251"),
        ("plain\n" * 50_000 + "Le café est fermé, désolé.", "cp1252"),
    ],
    ids=lambda value: value[-8:],
)
def test_text_as_windows_saves_it_is_read_and_the_guess_is_named(text, encoding):
    read = readers.read("a.txt", text.encode(encoding))
    assert (read.text, "is a guess" in read.notes[0]) == (text, True)


@pytest.mark.parametrize(
    "text",
    [
        "BMW parts",
        "GIF89a is a format",
        "ID3 tags",
        "#EXTM3U\nhttp://a.invalid/x.ts",
        "From: me\nTo do",
        "<html><b>code",
    ],
)
def test_text_that_begins_like_another_kind_of_file_is_text(text):
    assert words(text.encode(), "x.mp3") == text


@pytest.mark.parametrize("name", LETTERS)
@pytest.mark.parametrize(
    "seen",
    [
        "It holds 10³ litres of H₂O, and costs ~~80~~ 60 pounds.",
        "1. Shut the gate.\n   (a) At night too.\n2. No bonfires.",
        TABLE,
        "]: Delivery included.\n\n1. Shut",
        "This should be 70.",
        "Invoice 7741",
        "Pay within 21 days",
        "Words in a box.",
        "המחיר הוא 25 שקלים",
        "Café crème, 5 * 3 * 2 and a_b_c.",
    ],
    ids=lambda seen: ascii(seen[:12]),
)
def test_a_letter_reads_as_it_looks(name, seen):
    assert seen in reading(name).text


@pytest.mark.parametrize(
    ("name", "change"),
    list(
        zip(
            LETTERS,
            ["[deleted: Monday][inserted: Friday]"] * 2 + ["~~Monday~~Friday"] * 2,
            strict=True,
        )
    ),
)
def test_changes_equations_and_pictures_are_kept_or_said_to_be_missing(name, change):
    read = reading(name)
    assert change in read.text
    assert ("$\\frac{1}{2}$ cup" in read.text) != ("Equations or charts" in read.text)
    assert " HIDDEN" not in read.text.replace(" ~~HIDDEN", "")
    with Image.open(io.BytesIO(read.pictures[-1].load())) as picture:
        assert (picture.size, f"[{read.pictures[-1].label}, not read]" in read.text) == (
            (420, 160),
            True,
        )


def saved(document):
    document.save(output := io.BytesIO())
    return output.getvalue()


def test_raised_text_by_style_ordinals_and_the_symbol_font():
    document = docx.Document()
    document.styles.add_style("Up", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    line = document.add_paragraph()
    for text, style in [
        ("1", None),
        ("st", "Up"),
        (": e", None),
        ("2", "Up"),
        ("x", "Up"),
        (" is 5 ", None),
    ]:
        line.add_run(text, style)
    line.add_run("m").font.name = "Symbol"
    line.add_run("g")
    assert words(saved(document)) == "1st: e^(2x) is 5 μg"


def test_a_huge_word_document_is_read_more_simply_and_says_so(monkeypatch):
    monkeypatch.setattr(xml_parts, "MAX_PART_BYTES", 5000)
    read = reading("letter.docx")
    assert "10³ litres of H₂O, and costs ~~80~~ 60" in read.text
    assert "so large" in read.notes[0]


@pytest.mark.parametrize("name", ["talk.pptx", "talk.odp"])
def test_slides_keep_their_numbers_notes_and_tables(name):
    assert reading(name).text == (
        "[slide 1]\n\nBees in winter\n\nA hive has 10⁴ bees.\n\n"
        "Speaker notes: Mention the smoke.\n\n"
        f"[slide 2]\n\n[picture 1, not read]\n\n[slide 3]\n\nNo title here.\n\n{TABLE}"
    )


def test_a_chart_gives_its_numbers():
    assert "| May | 4 |\n| June | 9 |" in reading("chart.odp").text


def test_a_book_keeps_its_tables_and_what_its_styles_raise():
    file = File("", (DOCUMENTS / "letter.epub").read_bytes(), "", None, 0)
    chapter, css = (
        next(p for p in file.parts if p.endswith(end)) for end in ("0001.xhtml", ".css")
    )
    page = file.part(chapter).replace(b"No bonfires", b'No 5 m<span class="up">2</span>')
    text = words(file.repacked({chapter: page, css: b".up { vertical-align: super }"}))
    assert (TABLE in text, "No 5 m²" in text) == (True, True)


def test_a_web_page_gives_what_a_browser_shows():
    text = reading("paper.html").text
    assert "10³ litres of H₂O, and costs ~~80~~ 60" in text
    assert "| 5 Apr | Rowan |  | 40.00 |" in text
    assert "4. Four\n5. Five" in text
    assert not any(unseen in text for unseen in ("SCRIPT", "HIDDEN", "columns"))


def test_an_email_comes_with_its_attachments():
    inner, mail = EmailMessage(), EmailMessage()
    for message, subject in ((inner, "Earlier"), (mail, "Café")):
        message["From"], message["To"], message["Subject"] = (
            "a@example.org",
            "b@example.org",
            subject,
        )
        message.set_content(f"{subject} à midi.", charset="iso-8859-1", cte="base64")
    mail.add_alternative("<p>Café à midi, 5 m<sup>2</sup>.", subtype="html")
    for name, data in [
        ("accounts.xlsx", (DOCUMENTS / "accounts.xlsx").read_bytes()),
        ("sign.png", (INPUTS / "plain.png").read_bytes()),
        ("a.zip", packed({"a": b"a"})),
    ]:
        mail.add_attachment(data, "application", "octet-stream", filename=name)
    mail.add_attachment(inner)
    read = readers.read("a.eml", mail.as_bytes())
    assert read.text.startswith(
        "From: a@example.org\nTo: b@example.org\nSubject: Café\n\nCafé à midi, 5 m²."
    )
    for seen in (
        "£1,244.50",
        "[picture 1, not read: sign.png]",
        "[attachment a.zip, not read]",
        "Earlier à midi.",
    ):
        assert seen in read.text
    for ending in (b"\r\n", b" \n"):
        assert "Café à midi, 5 m²." in words(mail.as_bytes().replace(b"\n\n", ending * 2))
    assert "“a.zip” is an archive" in read.notes[-1]


def test_a_page_that_was_saved_as_one_file_gives_only_the_page():
    page = EmailMessage()
    page["From"], page["Subject"], page["Snapshot-Content-Location"] = "<Saved by Blink>", "A", "a"
    page.set_content("<p>Café at 7:40</p>", subtype="html", cte="quoted-printable")
    page.add_related("p {}", subtype="css")
    assert words(page.as_bytes()) == "Café at 7:40"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n\n", "holds no text"),
        (pdf([""]), "holds no text"),
        (pdf(["x"], locked=True), "locked with a password"),
        (pdf(["x"])[:40], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (packed({"word/document.xml": b"<cut"}), "damaged"),
        (packed({"word/document.xml": b"<d/>"})[:-30], "damaged"),
        (packed({"a.txt": b"a"}), "is an archive"),
        (b"\x7fELF" + bytes(range(256)) * 8, "not a kind of file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_with_its_cause(data, cause):
    with pytest.raises(InglenookError, match=f"“file”.*{cause}"):
        words(data)


@pytest.mark.parametrize(
    ("html", "read"),
    [
        ("<title>Ferry</title><main><h1>Ferry</h1>At 7:40</main>", "# Ferry\n\nAt 7:40"),
        ("<dl><dt>Qty<dd>2<dd>50</dl>", "Qty\n\n2\n\n50"),
        ("<span>Qty 2</span><span>50.00</span>", "Qty 2 50.00"),
        (
            "<table><tr><td><table><tr><td>Oak</table><td>2<td>40</table>",
            "| Oak | 2 | 40 |\n| --- | --- | --- |",
        ),
        (
            "<style>.a .b{text-decoration:line-through}</style><p class=a>"
            "<i class=b>-</i> <u class=c>x</u>",
            "~~-~~ x",
        ),
        (
            "<style>.a,.b{display:none}@media screen{.b{display:block}}</style>"
            "<p class=a>No<p class=b>Yes",
            "Yes",
        ),
    ],
)
def test_a_pages_layout_joins_nothing_and_loses_nothing(html, read):
    assert words(html.encode(), "a.html") == read


@pytest.mark.parametrize(
    ("runs", "read"),
    [
        ("<w:r><w:t>10</w:t><w:noBreakHyphen/><w:t>20</w:t></w:r>", "10-20"),
        (
            '<w:r><w:t>10</w:t></w:r><w:r><w:rPr><w:position w:val="8"/></w:rPr><w:t>3</w:t></w:r>',
            "10³",
        ),
        (
            "<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>",
            "☑",
        ),
    ],
)
def test_what_word_keeps_outside_its_text_is_read(runs, read):
    document = docx.Document()
    document.element.body.insert(
        0, docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{runs}</w:p>")
    )
    assert words(saved(document)) == read


def test_rtf_keeps_moved_text_and_the_symbol_font():
    assert (
        words(rb"{\rtf1{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}10{\up8 3} {\f1 m}g\par}")
        == "10³ μg"
    )
