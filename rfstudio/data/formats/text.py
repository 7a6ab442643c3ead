"""Turns the bytes of a text file into clean UTF-8, or says why they are no table."""

import codecs
import math
import re

import charset_normalizer
import numpy as np

from rfstudio import words
from rfstudio.data.limits import Misread, Unreadable
from rfstudio.data.notices import Notice

_MARKUP = {
    re.compile(r"\s*<(?:\?xml|!doctype|html|table|meta|head)", re.I): "a web page or XML",
    re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'): "JSON",
}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # among all its code pages, the library misreads French
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The same text in UTF-8, which is what pandas parses, and the encoding that it was in."""
    if encoding:
        try:
            return data.decode(encoding).encode(errors="replace"), encoding
        except LookupError as error:
            raise Unreadable(f"there is no encoding called {words.quoted(encoding)}") from error
        except UnicodeError as error:
            raise Unreadable(f"it is not in the encoding {words.quoted(encoding)}") from error
    if data.isascii():  # nothing to decode, and decoding would take as long as parsing
        return data, "utf_8"
    # The library judges by how much like prose the result is, which a table is not: take the first that fits.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise Misread("it is not text in UTF-8, UTF-16 or Windows-1252. If it is text, choose its encoding")
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding))
    return data if match.encoding == "utf_8" else str(match).encode(errors="replace"), match.encoding


def western_notice(data: bytes) -> Notice:
    """Almost any bytes pass for Windows-1252, so only the user can see whether that was right."""
    place = int((np.frombuffer(data, np.uint8) > 127).argmax())
    nearby = re.split(r'[\s,;|"]', data[max(0, place - 12) : place + 24].decode(errors="ignore"))
    example = words.quoted(next((word for word in nearby if not word.isascii()), "an accent"))
    return Notice(
        "encoding",
        f"The text is read as Western European. If {example} looks wrong, choose another encoding.",
    )


def cleaned(data: bytes) -> bytes:
    """Without lone carriage returns, which pandas stumbles on, or the padding of fixed-width exports."""
    data = data.removeprefix(codecs.BOM_UTF8)
    start = data[:4000].decode(errors="ignore")
    if len(_CONTROL.findall(start)) > 1 + len(start) / 20:
        raise Unreadable("it is not text, nor any kind of table that RF Studio knows")
    if thing := next((thing for pattern, thing in _MARKUP.items() if pattern.match(start)), None):
        raise Unreadable(f"it is {thing}. Open it in a spreadsheet and save it as xlsx or CSV")
    if b"\0" in data:
        data = data.replace(b"\0", b"")
    if b"\r" in data and _LONE_RETURN.search(data):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data or data.isspace():
        raise Unreadable("it is empty")
    return data
