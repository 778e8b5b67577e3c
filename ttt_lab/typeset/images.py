"""The images of a report, gathered for Typst from data URLs and from files."""

import io
import os
import re
from base64 import b64decode
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from PIL import Image, ImageOps

from ttt_core.support.errors import InputError


@dataclass
class Images:
    folder: Path  # where relative paths start
    files: dict[str, bytes] = field(default_factory=dict)
    sources: list[Path] = field(default_factory=list)  # those that were read from disk

    def add(self, source: str) -> tuple[str, float]:
        """Take in an image. Return its new file name and its natural width in points."""
        data = self._read(source)
        if svg := re.search(rb"<svg\b[^>]*", data[:5000]):
            size = re.search(rb"""\swidth=["']([\d.]+)(pt|px|)["']""", svg[0])
            kind, width = "svg", float(size[1]) * (1 if size[2] == b"pt" else 0.75) if size else 450
        else:
            kind, width, data = _bitmap(data, source)
        name = f"image-{len(self.files)}.{kind}"
        self.files[name] = data
        return name, width

    def _read(self, source: str) -> bytes:
        if source.startswith("data:"):
            header, _, content = source.partition(",")
            try:
                return b64decode(content) if "base64" in header else unquote_to_bytes(content)
            except ValueError:
                raise InputError("An embedded image is damaged. Paste it in again.") from None
        if re.match("(https?:)?//", source):
            raise InputError(f"The report is built offline. Save {source} beside the notebook.")
        try:
            self.sources.append(Path(os.path.normpath(self.folder / unquote(source))))
            return self.sources[-1].read_bytes()
        except OSError as error:
            raise InputError(f"Can't read the image {unquote(source)}: {error.strerror}.") from None


def _bitmap(data: bytes, source: str) -> tuple[str, float, bytes]:
    """Any bitmap as a plain PNG or JPEG: PDF/A refuses some colour modes and profiles."""
    try:
        original = Image.open(io.BytesIO(data))
        image, saved = ImageOps.exif_transpose(original), io.BytesIO()
        if original.format in ("JPEG", "MPO"):
            image.convert("RGB").save(saved, "jpeg", quality=92, icc_profile=None)
            return "jpg", image.width * 0.75, saved.getvalue()
        image.convert("RGBA").save(saved, "png", icc_profile=None)
    except (OSError, ValueError, Image.DecompressionBombError):
        name = "that is embedded here" if source.startswith("data:") else unquote(source)
        raise InputError(f"The image {name} is not a whole PNG, JPEG, GIF or SVG file.") from None
    return "png", image.width * 0.75, saved.getvalue()
