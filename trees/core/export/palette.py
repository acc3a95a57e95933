"""The colours of pictures, reports and workbooks. Most are Okabe and Ito's, for colour-blind readers.

The event has one colour, which nothing else gets. Pages have the first three as tokens in rulewood.css.
"""

from trees.core.data.sample import Target

EVENT, NON_EVENT, MEAN = "#D55E00", "#7F9CB5", "#0072B2"
PALETTE = ("#0072B2", "#009E73", "#CC79A7", "#E6B400", "#56B4E9", "#8C6BB1", "#999933", "#999999")
_TOKENS = {EVENT: "var(--event)", NON_EVENT: "var(--non-event)"}


def series_colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def class_colours(target: Target) -> list[str]:
    return [
        EVENT if k == target.followed else NON_EVENT if target.is_binary else series_colour(k)
        for k in range(len(target.classes))
    ]


def page_colours(target: Target) -> list[str]:
    """The classes' colours as CSS, in which the event's follows the colour scheme."""
    return [_TOKENS.get(colour, colour) for colour in class_colours(target)]


def rate_colour(target: Target) -> str:
    """Of an event rate, or else of a mean."""
    return MEAN if target.followed_class is None else EVENT


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in channels).hex().upper()
