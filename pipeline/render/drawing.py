"""Pieces of the pictures that are written as SVG directly, and GIFs."""

import io

import numpy as np
from PIL import Image

from pipeline.base.arrays import Floats


def arrow_head(middle: Floats, direction: Floats, length: float) -> str:
    """An SVG path."""
    along = direction / np.linalg.norm(direction) * length / 2
    across = 0.85 * along[::-1] * (1, -1)
    corners = (middle + along, middle - along + across, middle - along - across)
    return "M" + "L".join(map(svg_point, corners)) + "z"


def svg_point(place: Floats) -> str:
    return "{:.1f} {:.1f}".format(*place)


def icon_svg(view_box: str, *shapes: str) -> bytes:
    size = f'width="66pt" height="66pt" viewBox="{view_box}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>\n'.encode()


def encode_gif(images: list[Image.Image], milliseconds: list[int]) -> bytes:
    """The images share a palette, which is kept as it is."""
    file = io.BytesIO()
    options = {"save_all": True, "loop": 0, "optimize": False}
    images[0].save(file, "GIF", append_images=images[1:], duration=milliseconds, **options)
    return file.getvalue()
