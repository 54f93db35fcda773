"""Pictures and animations, which a notebook shows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._types import Path


@dataclass(frozen=True)
class Picture:
    """A PNG, SVG or GIF file, from `Pattern.picture` or `Pattern.animate`."""

    format: Literal["png", "svg", "gif"]
    data: bytes = field(repr=False)
    width: int
    height: int
    frames: int

    def save(self, path: Path) -> None:
        """Writes the file, whole or not at all. Its extension, if any, must be the format's."""
        _native.save_picture(path, self.format, self.data)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        import base64

        if self.format == "svg":
            return {"image/svg+xml": self.data.decode()}
        kind, text = f"image/{self.format}", base64.b64encode(self.data).decode()
        # Not every notebook takes a GIF as an image, but all take it in a page.
        page = {"text/html": f'<img src="data:{kind};base64,{text}" alt="An animated pattern">'}
        return page if self.format == "gif" else {kind: text}
