"""Generated histories of a team's nightly CI, in the public layouts, whose last night is broken or healthy at random.

story = draw_story(seed)
for load in write_story(folder, story): ...
"""

import random
from pathlib import Path

from synth.teams.breaks import BREAKS
from synth.teams.layouts import LAYOUTS, write_night
from synth.teams.model import Load, Story, Unsuited, ordinary_story
from synth.teams.upsets import BACKGROUND, UPSETS

__all__ = ["BREAKS", "LAYOUTS", "UPSETS", "Load", "Story", "draw_story", "write_story"]


def draw_story(seed: int, event: str | None = None) -> Story:
    """One break or one harmless upset, in a team that it suits, with up to two more upsets that change no verdict."""
    dice = random.Random(seed)
    events = BREAKS | UPSETS
    event = event or dice.choice(sorted(dice.choice((BREAKS, UPSETS))))
    while True:
        story = ordinary_story(seed, dice, dice.choice(sorted(LAYOUTS)))
        story.events, story.is_broken = [event], event in BREAKS
        try:
            events[event](story)
        except Unsuited:
            continue
        for name in dice.sample(sorted(BACKGROUND), dice.randrange(3)):
            try:
                BACKGROUND[name](story)
            except Unsuited:
                continue
            story.events.append(name)
        return story


def write_story(folder: Path, story: Story) -> list[Load]:
    return [load for night in story.nights for load in write_night(folder, story, night)]
