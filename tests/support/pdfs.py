"""Small PDFs for tests, written by hand so that every word's place is known."""

import zlib

FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "italic": "Helvetica-Oblique"}
SCAN = b"q 612 0 0 792 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID \x80\x80\x80\x80 EI Q\n"


def words(text, left, top, font="plain", size=10):
    """The instructions that draw a text, `top` points down the page."""
    escaped = text.replace("\\", "\\\\").replace("(", r"\(").replace(")", r"\)")
    return f"BT /{font} {size} Tf {left} {792 - top} Td ({escaped}) Tj ET\n".encode("cp1252")


def page_of(*lines, left=72, top=72):
    """Lines one under another. One is a text, a text and its font, None for a gap, or {left: text} for a row."""
    drawn = b""
    for number, line in enumerate(lines):
        down = top + 12 * number
        if isinstance(line, dict):
            drawn += b"".join(words(text, place, down) for place, text in line.items())
        elif isinstance(line, tuple):
            drawn += words(line[0], left, down, line[1])
        elif line:
            drawn += words(line, left, down)
    return drawn


def pdf_of(*pages, compressed=False, trailer=""):
    """A PDF of pages, each given as its drawing instructions."""
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] "
        f"/Resources << /Font << {fonts} >> >> >>".encode(),
    ]
    for number, drawing in enumerate(pages):
        stream, packing = (zlib.compress(drawing), "/Filter /FlateDecode") if compressed else (drawing, "")
        objects.append(f"<< /Type /Page /Parent 2 0 R /Contents {4 + 2 * number} 0 R >>".encode())
        objects.append(f"<< /Length {len(stream)} {packing} >>\nstream\n".encode() + stream + b"\nendstream")
    content, index = bytearray(b"%PDF-1.4\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n".encode() + body + b"\nendobj\n"
    size = len(objects) + 1
    ending = f"xref\n0 {size}\n{index}trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\n"
    ending += f"startxref\n{len(content)}\n%%EOF\n"
    return bytes(content) + ending.encode()
