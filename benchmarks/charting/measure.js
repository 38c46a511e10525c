// Runs before the page's own scripts.
(() => {
  const frame = () => new Promise(requestAnimationFrame);
  window.measure = {
    /** Milliseconds from the start of navigation until the frame after the first that drew the chart. */
    drawn: new Promise((loaded) => addEventListener("load", loaded)).then(async () => {
      await frame();
      await frame();
      return performance.now();
    }),

    /** Scrolls sideways once a frame, and gives the time that each frame took. */
    async pan(count) {
      const canvas = document.querySelectorAll(".chart canvas")[1];
      const picture = () => document.querySelector(".chart canvas").toDataURL();
      await frame();
      await frame();
      const before = picture();
      const times = [await frame()];
      while (times.length <= count) {
        canvas.dispatchEvent(new WheelEvent("wheel", { deltaX: -3, bubbles: true, cancelable: true }));
        times.push(await frame());
      }
      if (picture() === before) throw new Error("the chart did not move");
      return times.slice(1).map((time, at) => time - times[at]);
    },
  };
})();
