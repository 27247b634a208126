"""Drafts as an MCP host's model would give them to `check_note`."""


def paragraphs(*texts):
    return [{"text": text} for text in texts]


def draft_with(manager=None, **parts):
    """A sound draft on any stock that has prices, with these parts and these changes to the manager's."""
    sound = {
        "decision": "hold",
        "headline": "Hold: the price allows for what is known",
        "thesis": paragraphs("The shares closed at {close}."),
        "points": paragraphs("They returned {return_20d} in 20 sessions."),
        "against": paragraphs("We may be too cautious."),
    }
    return {**parts, "manager": sound | (manager or {})}
