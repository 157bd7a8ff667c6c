"""Frames as a GIF that loops."""

import io

from PIL import Image


def encode_gif(images: list[Image.Image], milliseconds: list[int]) -> bytes:
    """The images share a palette, which is kept as it is."""
    file = io.BytesIO()
    options = {"save_all": True, "loop": 0, "optimize": False}
    images[0].save(file, "GIF", append_images=images[1:], duration=milliseconds, **options)
    return file.getvalue()
