// Charts made of plain elements, so that they follow the theme and the width of the page.
import { h, svg } from "./dom.js";
import { shortNumber } from "./format.js";

/** A figure with a bar for its share of some maximum. The tone is a class that sets --series. */
export function bar(text, value, maximum, tone = "") {
  const width = maximum > 0 ? Math.min(100, (100 * value) / maximum) : 0;
  return h(
    "span.bar",
    { class: tone },
    h("span", text),
    h("span.track", value > 0 && h("span", { style: `width: ${width}%` })),
  );
}

export function largest(rows, measure) {
  return Math.max(0, ...rows.map(measure));
}

/** Stacked columns. Each is {label, title, parts}, and each part {value, tone}. */
export function columnChart(description, columns) {
  const total = ({ parts }) => parts.reduce((sum, part) => sum + part.value, 0);
  const top = roundUp(largest(columns, total));
  const part = ({ value, tone }) =>
    value > 0 && h("span", { class: tone, style: `height: ${(100 * value) / top}%` });
  return h(
    "div.chart",
    { role: "img", "aria-label": description },
    h(
      "div.scale",
      [top, top / 2, 0].map((mark) => h("span", shortNumber(mark))),
    ),
    h(
      "div.columns",
      columns.map(({ label, title, parts }) =>
        h("div.column", { title }, parts.map(part), label && h("small", label)),
      ),
    ),
  );
}

/** The next number whose half is round too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const steps = [1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10].map((step) => Math.round(step * power));
  return steps.find((step) => step >= value && step % 2 === 0);
}

export function sparkline(values) {
  const top = Math.max(1, ...values);
  const line = values.length > 1 ? values : [...values, ...values];
  const points = line.map(
    (value, at) => `${(100 * at) / (line.length - 1)},${19 - (18 * value) / top}`,
  );
  return svg(
    "svg.sparkline",
    { viewBox: "0 0 100 20", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polyline", { points: points.join(" ") }),
  );
}
