"""A PDF of one page that can have pictures, forms, annotations and translucent paint."""

import io
import zlib

import pypdfium2

_STATES = "/Half << /ca 0.4 /CA 0.4 >> /Multiply << /BM /Multiply >>"


def drawn_pdf(content, *notes, pictures=(), forms=(), page=""):
    """The content paints them with `/P0 Do` and `/X0 Do`. `notes` are annotations' entries."""
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [3 0 R] /Count 1 >>"]
    objects += [b"", b"", _stream("", content.encode())]
    names = []
    for number, picture in enumerate(pictures):
        about = f"/Subtype /Image /Width {picture.width} /Height {picture.height} "
        about += "/ColorSpace /DeviceGray /BitsPerComponent 8"
        objects.append(_stream(about, picture.convert("L").tobytes()))
        names.append(f"/P{number} {len(objects)} 0 R")
    for number, form in enumerate(forms):
        about = "/Subtype /Form /BBox [-999 -999 999 999] /Resources 4 0 R"
        objects.append(_stream(about, form.encode()))
        names.append(f"/X{number} {len(objects)} 0 R")
    first = len(objects) + 1
    objects += [f"<< /Type /Annot {note} >>".encode() for note in notes]
    listed = " ".join(f"{first + number} 0 R" for number in range(len(notes)))
    objects[2] = (
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources 4 0 R /Contents 5 0 R "
        f"/Annots [{listed}] {page} >>"
    ).encode()
    objects[3] = (
        "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >> "
        f"/ExtGState << {_STATES} >> /XObject << {' '.join(names)} >> >>"
    ).encode()
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, start=1))
    return b"%PDF-1.4\n" + body + b"trailer\n<< /Root 1 0 R >>\n%%EOF"


def scan_of(content):
    with pypdfium2.PdfDocument(io.BytesIO(drawn_pdf(content))) as pdf:
        return pdf[0].render(2, grayscale=True).to_pil().copy()


def _stream(about, data):
    data = zlib.compress(data)
    head = f"<< {about} /Filter /FlateDecode /Length {len(data)} >>"
    return f"{head}\nstream\n".encode() + data + b"\nendstream"
