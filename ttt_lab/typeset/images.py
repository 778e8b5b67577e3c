"""The images of a document, gathered for Typst from data URLs and from files."""

import io
import os
import re
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from math import ceil
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from xml.parsers import expat

from PIL import Image, ImageOps

from ttt_core.support.errors import InputError
from ttt_core.support.files import LARGEST_FILE
from ttt_lab.typeset.remarks import excerpt

FOREIGN = re.compile(
    rb"(?s)<foreignObject\b[^>]*(?<!/)>(.*?)</foreignObject>(\s*<text\b.*?</text>)?"
)
# draw.io ends a drawing with a complaint to programs that skip HTML.
COMPLAINT = re.compile(rb"(?s)<switch>\s*<g requiredFeatures=[^>]*/>\s*<a\b.*?</switch>")
TEXT = re.compile(rb"(?s)<text\b.*?</text>")
LINKED = re.compile(rb"""(?s)(<image\b[^>]*?href=["'])(?!data:|#)([^"']+)""")
FINEST = 600 / 72  # pixels to a point: what a good printer shows
NOTHING = b"data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


@dataclass(frozen=True)
class Picture:
    file: str
    width: float  # in points, as JupyterLab would show it
    height: float
    lacks: str = ""  # what JupyterLab shows of it and Typst doesn't

    def resized(self, width: float | None, height: float | None) -> "Picture":
        """With this width, or else this height, and its own proportions."""
        scale = width / self.width if width else height / self.height if height else 1
        return replace(self, width=self.width * scale, height=self.height * scale)


class Outside(InputError):
    """A picture that lies where a notebook may take none from."""

    def __init__(self, name: str, folder: Path) -> None:
        super().__init__(
            f"The image {excerpt(name)} is hidden, or outside what JupyterLab would serve."
        )
        self.folder = folder


@dataclass
class Images:
    folder: Path  # where relative paths start
    allowed: Sequence[Path] = ()  # the folders that files may come from
    files: dict[str, bytes] = field(default_factory=dict)
    sources: list[Path] = field(default_factory=list)  # those that were read from disk
    texts: list[tuple[str, str]] = field(default_factory=list)  # in drawings, after their places

    def add(
        self, source: str, place: str, width: float | None = None, height: float | None = None
    ) -> Picture:
        """The width and the height are in points, if the notebook asks for a size."""
        data, stem = self._read(source), f"image-{len(self.files)}"
        name = "that is embedded here" if source.startswith("data:") else unquote(source)
        if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in data:
            picture, data = _drawing(data, stem, name)
            self.texts.append((place, _words(b" ".join(TEXT.findall(data)))))
        else:
            picture, data = _bitmap(data, stem, name, width, height)
        self.files[picture.file] = data
        return picture.resized(width, height)

    def _read(self, source: str) -> bytes:
        if source.startswith("data:"):
            header, _, content = source.partition(",")
            try:
                data = unquote_to_bytes(content)
                return b64decode(data + b"==") if "base64" in header else data
            except ValueError:
                raise InputError("An embedded image is damaged. Paste it in again.") from None
        name = unquote(re.sub(r"\?.*", "", source)).replace("\\", "/")  # as a browser reads it
        if re.match("(?i)(https?:)?//", name):
            raise InputError(
                f"The image {excerpt(source)} is on the web, and the PDF is made offline. "
                "Save it beside the notebook."
            )
        if "\0" in name:
            raise InputError(f"The image {excerpt(source)} has no file's name.")
        path = Path(os.path.normpath(self.folder / name))
        if not self._is_allowed(path):
            raise Outside(name, Path(os.path.realpath(path)).parent)
        try:
            if path.stat().st_size > LARGEST_FILE or not path.is_file():
                raise InputError(f"The image {name} is no file of at most {LARGEST_FILE:,} bytes.")
            self.sources.append(path)
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"Can't read the image {excerpt(name)}: {error.strerror}.") from None

    def _is_allowed(self, path: Path) -> bool:
        """A link counts where it leads to. As in JupyterLab, hidden files and folders are out."""
        real = Path(os.path.realpath(path))
        folders = [folder.resolve() for folder in self.allowed]
        ways = [real.relative_to(folder) for folder in folders if real.is_relative_to(folder)]
        return any(not any(part.startswith(".") for part in way.parts) for way in ways)


def data_url(kind: str, content: str) -> str:
    """A notebook stores SVG as text and other images in Base64."""
    if content.lstrip().startswith("<"):
        return f"data:{kind},{content.replace('%', '%25')}"
    return f"data:{kind};base64,{content}"


def _drawing(data: bytes, stem: str, name: str) -> tuple[Picture, bytes]:
    data = data.lstrip()
    try:
        expat.ParserCreate().Parse(data, True)
    except expat.ExpatError as error:
        raise InputError(f"The image {name} is not a whole SVG file: {error}.") from None
    root = data[data.index(b"<svg") :].partition(b">")[0]
    box = re.search(rb"""viewBox=["'][-\d.]+[ ,]+[-\d.]+[ ,]+(\d+)[\d.]*[ ,]+(\d+)""", root)
    shape = (int(box[2]) or 1) / (int(box[1]) or 1) if box else 0.75
    size = re.search(rb"""\swidth=["'](\d+(?:\.\d+)?)(pt|px|)["']""", root)
    width = float(size[1]) * (1 if size[2] == b"pt" else 0.75) if size else 450
    # Typst skips HTML inside SVG without a word. The plain text in its place may be cut short.
    pairs = ((_words(found[1]), _words(found[2] or b"")) for found in FOREIGN.finditer(data))
    lost = (html for html, plain in pairs if html.replace(" ", "") != plain.replace(" ", ""))
    words = " ".join(filter(None, lost))
    linked = [found[2].decode(errors="replace") for found in LINKED.finditer(data)]
    lacks = [f"its text “{words}”"] if words else []
    lacks += [f"its part {x}" for x in linked]
    picture = Picture(f"{stem}.svg", width or 1, (width or 1) * shape, " and ".join(lacks))
    return picture, COMPLAINT.sub(b"", LINKED.sub(rb"\1" + NOTHING, data))


def _words(markup: bytes) -> str:
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup.decode(errors="replace"))).split())


def _bitmap(
    data: bytes, stem: str, name: str, width: float | None, height: float | None
) -> tuple[Picture, bytes]:
    """Any bitmap as a plain PNG or JPEG: Typst refuses some colour modes and profiles.

    It keeps no more pixels than a printer can show, so a tiny picture can't hide a large one.
    """
    try:
        original = Image.open(io.BytesIO(data))
        is_photo = original.format in ("JPEG", "MPO")
        moves = not is_photo and getattr(original, "is_animated", False)
        image = ImageOps.exif_transpose(original).convert("RGB" if is_photo else "RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"The image {name} is not a whole PNG, JPEG, GIF or SVG file.") from None
    file = f"{stem}.jpg" if is_photo else f"{stem}.png"
    lacks = "all frames but the first" if moves else ""
    picture = Picture(file, image.width * 0.75, image.height * 0.75, lacks)
    shown = picture.resized(width, height)
    image.thumbnail((ceil(shown.width * FINEST), ceil(shown.height * FINEST)))
    saved = io.BytesIO()
    if is_photo:
        image.save(saved, "jpeg", quality=92, icc_profile=None)
    else:
        image.save(saved, "png", icc_profile=None, compress_level=1)
    return picture, saved.getvalue()
