"""Renders the frames of an animation to GIF or MP4."""

import math
import subprocess
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from matplotlib.animation import FFMpegWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ..messages import InputError, progress

SCREEN_RATE = 60  # pictures a second


def stride(path: Path, fps: float | None) -> int:
    """How many frames pass between two pictures of a screen. A GIF is never too fast for one."""
    return math.ceil(fps / SCREEN_RATE) if fps and path.suffix == ".mp4" else 1


def warn(figure: Any, text: str) -> None:
    """Under the picture, where it stays with the film."""
    lines = textwrap.wrap(text, int(figure.get_figwidth() * 13))
    figure.supxlabel("\n".join(lines), fontsize=8, color="#a02000", gid="caveat")


def check_format(path: Path) -> None:
    if path.suffix == ".mp4" and not FFMpegWriter.isAvailable():
        raise InputError("MP4 needs the program ffmpeg; install it, or choose from: .gif, .html")


def _write_gif(figure: Any, frames: Iterator[int], path: Path, fps: float) -> None:
    canvas: Any = FigureCanvasAgg(figure)

    def picture() -> Any:
        canvas.draw()
        return Image.frombuffer("RGBA", canvas.get_width_height(),
                                canvas.buffer_rgba()).convert("RGB")

    palette = picture().quantize(method=Image.Quantize.MAXCOVERAGE)  # shared, so nothing flickers
    # Pillow matches colours coarsely, and would tint the paper with any that is nearly white.
    palette.putpalette([255 if level > 246 else level for level in palette.getpalette()])
    pictures = (picture().quantize(palette=palette, dither=Image.Dither.NONE) for _ in frames)
    hundredths = max(2, round(100 / fps))  # browsers slow down anything shorter
    next(pictures).save(path, save_all=True, append_images=pictures, duration=10 * hundredths,
                        loop=0, optimize=False)


def _write_mp4(figure: Any, frames: Iterator[int], path: Path, fps: Any) -> None:
    writer: Any = FFMpegWriter(fps=fps, codec="h264")
    try:
        with writer.saving(figure, str(path), figure.dpi):
            for _ in frames:
                writer.grab_frame()
    except subprocess.CalledProcessError as error:
        raise InputError(f"ffmpeg failed: {error.stderr or error}") from error


def write(figure: Any, show: Callable[[int], None], count: int, path: Path, fps: float,
          dpi: float) -> None:
    figure.set_dpi(dpi)
    figure.margins = {}  # every frame has the figure's own size
    show(count - 1)
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
    for _ in range(3):  # with axes of a fixed aspect, the layout settles only step by step
        figure.draw_without_rendering()
    figure.set_layout_engine("none")  # the axes stay where they are from here on

    with progress("drawing", count, "frames") as bar:
        def frames() -> Iterator[int]:
            for frame in range(count):
                show(frame)
                yield frame
                bar.update()

        (_write_mp4 if path.suffix == ".mp4" else _write_gif)(figure, frames(), path, fps)
