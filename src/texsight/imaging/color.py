"""From the samples that a file stores to sRGB with straight alpha."""

from collections.abc import Callable

import numpy as np

from texsight.imaging.arrays import Floats, Image, has_alpha
from texsight.imaging.code_points import spelled_out
from texsight.imaging.decoders.stored import COLOUR_CHANNELS, Model, Stored, from_palette, log
from texsight.imaging.linear import develop
from texsight.imaging.profiles import changes_colours, convert, named_profile
from texsight.imaging.strips import STRIP_PIXELS, map_strips, strips

_INK_STRIP_PIXELS = 2**22  # Each strip prepares its transform anew, which is slow for CMYK.
_OVERSHOOT = 0.5


def interpret(stored: Stored, *, data: bool) -> Image:
    """(H, W, C) grey or RGB pixels, with alpha if the file has it. May reuse `stored.pixels`."""
    stored = stored if data else spelled_out(stored)
    pixels = np.atleast_3d(stored.pixels)
    model = stored.model or ("grey" if pixels.shape[2] < 3 else "rgb")
    as_stored = data and model in ("grey", "rgb")
    kept = 4 if as_stored else COLOUR_CHANNELS[model] + stored.alpha
    if pixels.shape[2] < COLOUR_CHANNELS[model]:
        raise ValueError(f"it has only {pixels.shape[2]} channels of {model.upper()}")
    if pixels.shape[2] > kept:
        log.info("skipped %d extra channels", pixels.shape[2] - kept)
        pixels = pixels[..., :kept]
    if as_stored:
        return pixels
    if pixels.dtype.kind == "i":
        pixels = pixels.view(f"u{pixels.itemsize}")
        pixels ^= 1 << (8 * pixels.itemsize - 1)  # The most negative value becomes black.
    if pixels.dtype == np.float16:
        pixels = pixels.astype(np.float32, copy=False)
    if pixels.shape[2] > COLOUR_CHANNELS[model]:
        _straighten(pixels, premultiplied=stored.premultiplied)
    if model in ("cmyk", "lab") or pixels.dtype.kind == "u":
        return _to_srgb(pixels, model, stored.profile)
    return _from_floats(pixels, model, stored.profile, linear=stored.linear)


def _straighten(pixels: Image, *, premultiplied: bool) -> None:
    """Bring alpha into its range and divide the colours by it, in place, except where it is 0."""
    floats = pixels.dtype.kind == "f"
    top = 1 if floats else np.iinfo(pixels.dtype).max
    for strip in strips(pixels):
        colours, alpha = strip[..., :-1], strip[..., -1:]
        if floats:
            alpha[...] = np.fmin(np.fmax(alpha, 0), 1)
        if premultiplied:
            straight = colours / np.where(alpha > 0, alpha / top, 1)
            colours[...] = straight if floats else np.rint(straight).clip(max=top)


def _to_srgb(pixels: Image, model: Model, profile: bytes | None) -> Image:
    if model == "lab":
        profile = named_profile("lab4")
    elif not (profile and changes_colours(profile, model)):
        return _map_colours(_without_profile, pixels, model) if model == "cmyk" else pixels
    if model == "grey" and pixels.itemsize <= 2:  # Quicker by a table of every level.
        levels = np.arange(np.iinfo(pixels.dtype).max + 1, dtype=pixels.dtype)
        table = convert(levels[None, :, None], model, profile)[0]
        return _map_colours(lambda grey: from_palette(grey[..., 0], table), pixels, model)
    return _map_colours(lambda colours: convert(colours, model, profile), pixels, model)


def _without_profile(inks: Image) -> Image:
    """Each ink absorbs its own primary, and black absorbs all three."""
    top = 1 if inks.dtype.kind == "f" else np.iinfo(inks.dtype).max
    paper = top - inks.astype(np.float32)
    light: Image = paper[..., :3] * paper[..., 3:] / top
    return (light if top == 1 else np.rint(light)).astype(inks.dtype)


def _from_floats(pixels: Floats, model: Model, profile: bytes | None, *, linear: bool) -> Floats:
    if profile and changes_colours(profile, model):
        linear = True
        if changes_colours(profile, model, linear=True):
            pixels = _map_colours(lambda colours: _to_light(colours, model, profile), pixels, model)
    if linear:
        develop(pixels)
    else:
        _into_range(pixels[..., :-1] if has_alpha(pixels) else pixels)
    return pixels


def _to_light(colours: Floats, model: Model, profile: bytes) -> Floats:
    light = convert(np.nan_to_num(colours, posinf=0, neginf=0), model, profile, linear=True)
    light[colours == np.inf] = np.inf
    return light


def _into_range(values: Floats) -> None:
    """Clip a slight overshoot of 0..1; stretch values of any other range to it. In place."""
    low, high = np.inf, -np.inf
    for strip in strips(values):
        finite = strip[np.isfinite(strip)]
        low = min(low, float(finite.min(initial=np.inf)))
        high = max(high, float(finite.max(initial=-np.inf)))
    stretch = low < high and (low < -_OVERSHOOT or high > 1 + _OVERSHOOT)
    for strip in strips(values):
        scaled = (strip.astype(np.float64) - low) / (high - low) if stretch else strip
        strip[...] = np.fmin(np.fmax(scaled, 0), 1)


def _map_colours(change: Callable[[Image], Image], pixels: Image, model: Model) -> Image:
    """`change` of the colour channels, with alpha carried over."""
    count = COLOUR_CHANNELS[model]

    def changed(strip: Image) -> Image:
        colours = change(strip[..., :count])
        return colours if strip.shape[2] == count else np.dstack([colours, strip[..., count:]])

    size = _INK_STRIP_PIXELS if model == "cmyk" else STRIP_PIXELS
    return map_strips(changed, pixels, reuse=True, pixels=size)
