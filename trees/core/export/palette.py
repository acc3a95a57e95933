"""The colours of classes: Okabe and Ito's, which colour-blind readers can tell apart."""

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999")


def class_colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour itself at 1."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 - (255 - channel) * strength) for channel in channels).hex().upper()
