// The same bars on lightweight-charts alone, as its own tutorial would draw them.
const element = document.querySelector(".chart");
const chart = LightweightCharts.createChart(element, {
  width: 1130,
  height: 830,
  localization: { locale: "en-US" },
  timeScale: { minBarSpacing: 0.0005 },
});
chart
  .addSeries(LightweightCharts.CandlestickSeries)
  .setData(ROWS.map(([time, open, high, low, close]) => ({ time, open, high, low, close })));
const volume = chart.addSeries(LightweightCharts.HistogramSeries, { priceScaleId: "volume" });
volume.priceScale().applyOptions({ scaleMargins: { top: 0.8, bottom: 0 } });
volume.setData(ROWS.map((row) => ({ time: row[0], value: row[5] })));

const all = document.body.appendChild(document.createElement("button"));
all.setAttribute("aria-label", (all.textContent = "Show all bars"));
all.onclick = () => chart.timeScale().fitContent();
