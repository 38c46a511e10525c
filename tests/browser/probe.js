// Runs in every page under test, and reports what really reached the chart's canvases.
(() => {
  const written = new WeakMap();
  const { fillText, fillRect, clearRect } = CanvasRenderingContext2D.prototype;
  const wipes = (context, width, height) => width >= context.canvas.width && height >= context.canvas.height;
  Object.assign(CanvasRenderingContext2D.prototype, {
    fillText(text, x, y) {
      const at = this.getTransform().transformPoint({ x, y });
      written.set(this.canvas, [...(written.get(this.canvas) ?? []), { text, x: at.x, y: at.y }]);
      fillText.call(this, text, x, y);
    },
    fillRect(x, y, width, height) {
      if (wipes(this, width, height)) written.delete(this.canvas);
      fillRect.call(this, x, y, width, height);
    },
    clearRect(x, y, width, height) {
      if (wipes(this, width, height)) written.delete(this.canvas);
      clearRect.call(this, x, y, width, height);
    },
  });
  const canvases = () => [...document.querySelectorAll(".chart canvas")].filter((canvas) => canvas.width && canvas.height);

  window.probe = {
    texts: () =>
      canvases().flatMap((canvas) => {
        const { left, top } = canvas.getBoundingClientRect();
        return (written.get(canvas) ?? []).map(({ text, x, y }) => ({ text, x: left + x, y: top + y }));
      }),

    /** The color on top at a point of the page, among the panes' canvases. */
    colorAt([x, y]) {
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      for (const canvas of canvases()) {
        const { left, top } = canvas.getBoundingClientRect();
        copy.drawImage(canvas, Math.round(left - x), Math.round(top - y));
      }
      return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    },

    /** The box around the pixels of one color in the panes, or null. */
    patch([red, green, blue]) {
      let box = null;
      for (const canvas of canvases().filter(({ width }) => width > 150)) {
        const { left, top } = canvas.getBoundingClientRect();
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        for (let at = 0; at < data.length; at += 4) {
          if (Math.abs(data[at] - red) + Math.abs(data[at + 1] - green) + Math.abs(data[at + 2] - blue) > 9) continue;
          const [x, y] = [left + ((at / 4) % canvas.width), top + Math.floor(at / 4 / canvas.width)];
          box ??= { left: x, right: x, top: y, bottom: y };
          box = { left: Math.min(box.left, x), right: Math.max(box.right, x), top: Math.min(box.top, y), bottom: Math.max(box.bottom, y) };
        }
      }
      return box;
    },
  };
})();
