"""An AGENTS.md that is far longer than the share for always-on text."""

import random

NOUNS = """anchor barrel candle dune ember fjord gravel harbor island jungle kettle lantern meadow
nectar orchard pebble quarry river saddle timber valley walnut yarrow zenith""".split()  # noqa: SIM905


def prose(seed, sentences=60):
    """Text that describes, and shares no word with any task. A sentence has 12 tokens or so."""
    choose = random.Random(seed).sample
    return " ".join(
        "The {} {} is with the {} {} of the {} {}.".format(*choose(NOUNS, 6))
        for _ in range(sentences)
    )


SECTIONS = {
    "Overview": prose(1),
    "Style": "- Keep functions under forty lines.\n- Use snake case for names.",
    "Refunds": f"A refund is booked against its invoice.\n\n{prose(2, 20)}",
    "Shipping": f"A parcel is weighed at the depot.\n\n{prose(3)}",
    "Deployment": f"{prose(4)}\n\nNever deploy on a Friday.\n\n{prose(5, 20)}",
    "History": prose(6),
    "Mobile": prose(7),
    "Desktop": prose(8),
}
LONG_RULES = "\n\n".join(f"## {title}\n\n{text}" for title, text in SECTIONS.items()) + "\n"
