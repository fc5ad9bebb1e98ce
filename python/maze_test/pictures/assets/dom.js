"use strict";

const DATA = JSON.parse(document.getElementById("data").textContent);

/** An element. Children that are not nodes become text; `onclick` and the like are listeners. */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child !== false && child != null));
  return element;
}

/** Puts values in a template's `{names}`. */
function fill(template, values) {
  return template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Spells out the control characters that would hide or reorder text. */
function printable(text) {
  return String(text).replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** What the replay's scripts share. A page's own scripts need only `mountReplay`. */
const Replay = {
  OFFSETS: { U: [0, -1], D: [0, 1], L: [-1, 0], R: [1, 0] },

  clamp: (value, least, most) => Math.max(least, Math.min(most, value)),

  count: (number) => number.toLocaleString("en"),

  /** How many of the sorted numbers are at most `value`. */
  rank(sorted, value) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (sorted[middle] <= value) low = middle + 1;
      else high = middle;
    }
    return low;
  },

  /** An icon's layers, painted on a canvas of `size` device pixels. */
  sprite(layers, size) {
    const canvas = h("canvas", { width: size, height: size, "aria-hidden": "true" });
    const pen = canvas.getContext("2d");
    pen.scale(size / 24, size / 24);
    pen.lineCap = pen.lineJoin = "round";
    for (const [outline, inside, stroke, width] of layers) {
      const path = new Path2D(outline);
      Object.assign(pen, { fillStyle: inside, strokeStyle: stroke, lineWidth: width });
      if (inside) pen.fill(path);
      if (stroke) pen.stroke(path);
    }
    return canvas;
  },

  /** A button that shows a drawing, 16 units square, and is named by `label`. */
  button(label, outline, onclick) {
    const button = h("button", { type: "button", class: "replay-button", onclick });
    const [svg, path] = ["svg", "path"].map((tag) =>
      document.createElementNS("http://www.w3.org/2000/svg", tag),
    );
    svg.setAttribute("viewBox", "0 0 16 16");
    button.appendChild(svg).append(path);
    button.show = (name, drawing) => {
      button.title = button.ariaLabel = name;
      path.setAttribute("d", drawing);
    };
    button.show(label, outline);
    return button;
  },
};
