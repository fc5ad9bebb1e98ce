"""Shows an item in a terminal, or in a page that replays it. Private.

To embed replays in a page:

    scene = scene_of(item, reply)     # or None; without a reply, the reference route
    data = {"replay": replay_of(scene)}
    html = page(title, "en", '<div id="here"></div>', data, [Path("own.css"), Path("own.js")])

and in `own.js`, which runs after the shared scripts:

    const replay = mountReplay(document.getElementById("here"), DATA.replay);
    replay.seek(12);
    replay.press(keydownEvent);
    replay.destroy();

- `replay_of` is JSON-ready and carries its own words, so a server can send it later. Past its
  limits, which a caller can lower, it raises `OptionError`.
- `mountReplay` replaces the element's children, and fits itself to the element's width whenever
  that is shown. A page can hold any number, but each in sight takes some megabytes of canvas.
  One opens at the reply's first mistake, if any.
- `scene._replace(route=None)` is the map alone, which gives no answer away unless
  `scene.is_answer`. `scene.blanks` are the values that a person would fill in.
- `text(value)` escapes for the body. Scripts have `DATA`, and from `assets/dom.js` also
  `h(tag, attributes, ...children)`, `fill(template, values)` and `printable(text)`.
- The page's policy forbids `style` attributes and inline handlers. `assets/page.css` styles plain
  elements, light and dark, and names the colours. The replay's classes start with `replay`.
"""

from maze_test.pictures._items import scene_of, trial_page
from maze_test.pictures._page import page, shortened, text
from maze_test.pictures._replay import replay_of
from maze_test.pictures._terminal import text_of

__all__ = ["page", "replay_of", "scene_of", "shortened", "text", "text_of", "trial_page"]
