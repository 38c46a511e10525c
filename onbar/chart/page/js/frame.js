const LONGEST_LABEL = 36;
// Past this many none could be read, and placing more would only slow the frame.
const MOST_LABELS = 300;

/** The dashes of a declared style. @param {Stroke["style"] | undefined} style @param {number} width */
export function dashesOf(style, width) {
  if (style === "dashed") return [3 + 2 * width, 2 + 2 * width];
  return style === "dotted" ? [Math.max(1, width), 1.5 + width] : [];
}

/** One repaint of one pane: its canvas, its two scales, and the room that labels have taken. */
export class Frame {
  /** @type {number[][]} */
  #taken = [];
  /** @type {{ text: string, color: string, x: number, y: number, shift: number }[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} canvas
   * @param {import("./pane.js").Scales} scales
   * @param {import("./colors.js").Theme} theme
   */
  constructor(canvas, scales, theme) {
    this.canvas = canvas;
    this.scales = scales;
    this.theme = theme;
  }

  /**
   * Takes this rectangle for a label, unless another has part of it.
   * @param {number} left @param {number} top @param {number} width @param {number} height
   */
  claim(left, top, width, height) {
    const [right, bottom] = [left + width, top + height];
    if (this.#taken.some(([l, t, r, b]) => left < r + 2 && right > l - 2 && top < b && bottom > t)) return false;
    this.reserve(left, top, width, height);
    return true;
  }

  /** Keeps labels off this rectangle. @param {number} left @param {number} top @param {number} width @param {number} height */
  reserve(left, top, width, height) {
    this.#taken.push([left, top, left + width, top + height]);
  }

  /**
   * Sets the font, and gives the text as it will be drawn.
   * @param {string} text @param {number} size @param {number} [weight]
   */
  measure(text, size, weight = 400) {
    const characters = [...text];
    const shown = characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : text;
    const font = `${weight} ${size}px ${this.theme.font}`;
    this.canvas.font = font;
    return { text: shown, font, width: this.canvas.measureText(shown).width };
  }

  /**
   * Small text centred on `y`. It is written by `finish`, if the events have left room for it.
   * @param {string} text @param {string} color @param {number} x @param {number} y
   * @param {number} [shift] the share of its width that lies left of `x`
   */
  label(text, color, x, y, shift = 0) {
    if (y >= 0 && y <= this.scales.height) this.#labels.push({ text, color, x, y, shift });
  }

  finish() {
    if (this.#labels.length > MOST_LABELS) return;
    for (const { text, color, x, y, shift } of this.#labels) this.#write(text, color, x, y, shift);
  }

  /** @param {string} text @param {string} color @param {number} x @param {number} y @param {number} shift */
  #write(text, color, x, y, shift) {
    const measured = this.measure(text, 11, 500);
    const left = x - measured.width * shift;
    if (!this.claim(left, y - 7, measured.width, 14)) return;
    const { canvas } = this;
    canvas.textAlign = "left";
    canvas.textBaseline = "middle";
    // A rim in the background's color keeps the text legible over candles.
    canvas.lineJoin = "round";
    canvas.lineWidth = 3;
    canvas.strokeStyle = this.theme.surface;
    canvas.strokeText(measured.text, left, y);
    canvas.fillStyle = color;
    canvas.fillText(measured.text, left, y);
  }

  /** @param {number[][]} points */
  trace(points) {
    this.canvas.beginPath();
    for (const [x, y] of points) this.canvas.lineTo(x, y);
  }

  /** @param {string} color @param {number} width @param {number[]} [dash] */
  stroke(color, width, dash = []) {
    const { canvas } = this;
    canvas.strokeStyle = color;
    canvas.lineWidth = width;
    canvas.setLineDash(dash);
    canvas.stroke();
    canvas.setLineDash([]);
  }

  /** @param {string} color */
  fill(color) {
    this.canvas.fillStyle = color;
    this.canvas.fill();
  }

  /** @param {number} x @param {number} y @param {number} radius */
  circle(x, y, radius) {
    this.canvas.beginPath();
    this.canvas.arc(x, y, radius, 0, 2 * Math.PI);
  }

  /** A ring that marks a selected point. @param {number} x @param {number} y @param {string} color */
  handle(x, y, color) {
    this.circle(x, y, 4);
    this.fill(this.theme.surface);
    this.stroke(color, 1.5);
  }
}
