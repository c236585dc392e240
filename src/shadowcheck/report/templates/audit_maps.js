// Draws the maps of one audit from the JSON before this script, which report/audit_points.py describes.
((explorer) => {
  const PALETTE = [
    "#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf", "#bcbd22", "#393b79",
    "#f2b705", "#00897b", "#ad1457", "#7fb3e6", "#8fd17f", "#ff9896", "#c5a3e0", "#5b6b1f", "#c49c94", "#555555",
  ];
  const VIRIDIS = ["#440154", "#3b528b", "#21918c", "#5ec962", "#fde725"];
  const GREY = "#d9dde4";
  const REACH = 12; // pixels within which the pointer picks a point
  const LINE = 13; // the height of a name, in pixels
  const MOST_RINGS = 300; // of a chosen finding
  const MOST_UNASKED_RINGS = 50; // of any other: more would hide the colours
  const MOST_NAMES = 30;
  const MOST_KEYS = 1000;
  const LONGEST_NAME = 32;

  const data = JSON.parse(explorer.querySelector(":scope > script").textContent);
  const everyPoint = [...Array(data.drawn).keys()];
  const examined = data.sampled ? Object.keys(data.neighbors).map(Number) : [];
  const find = (selector) => explorer.querySelector(selector);
  const maps = [...explorer.querySelectorAll(".maps figure")].map((figure, i) => ({
    ...data.maps[i],
    figure,
    plot: figure.querySelector(".plot"),
    groups: data.labels ?? data.maps[i].islands,
  }));
  for (const finding of maps.flatMap((map) => map.findings)) finding.members = new Set(finding.points);

  let colouring = data.labels ? "group" : "reliability";
  let choice = null; // the `points` that are singled out in every map, and the `button` that did it

  const idOf = (point) => data.ids?.[point] ?? `row ${data.rows[point]}`;
  const groupOf = (map, point) => map.groups.names[map.groups.of[point]] ?? "";
  const colourOf = (group) => PALETTE[group % PALETTE.length] ?? GREY;
  const count = (number) => number.toLocaleString("en");

  // Drawing

  function ringed(map) {
    if (choice) return choice.ringed;
    const few = map.findings.filter((finding) => !finding.ofGroups && finding.rowCount <= MOST_UNASKED_RINGS);
    return [...new Set(few.flatMap((finding) => finding.points))];
  }

  function traces(map) {
    const byGroup = colouring === "group";
    const values = byGroup ? map.groups.of : map.reliability;
    const colours = byGroup ? PALETTE : VIRIDIS;
    const isColoured = (point) => values[point] >= 0 && (!choice || choice.points.has(point));
    const coloured = everyPoint.filter(isColoured);
    const size = data.drawn > 20000 ? 2.5 : data.drawn > 2000 ? 4 : 6;
    const trace = (points, marker) => ({
      type: data.webgl ? "scattergl" : "scatter",
      mode: "markers",
      hoverinfo: "skip",
      x: points.map((point) => map.x[point]),
      y: points.map((point) => map.y[point]),
      marker,
    });
    const isPicked = (point) => choice?.points.has(point) && !isColoured(point);
    return [
      trace(everyPoint.filter((point) => !isColoured(point) && !isPicked(point)), { size, color: GREY }),
      trace(everyPoint.filter(isPicked), { size, color: "#7b8494" }),
      trace(coloured, {
        size: coloured.length > 5000 ? size : Math.max(size, 4),
        color: coloured.map((point) => (byGroup ? values[point] % PALETTE.length : values[point])),
        colorscale: colours.map((colour, i) => [i / (colours.length - 1), colour]),
        cmin: 0,
        cmax: byGroup ? PALETTE.length - 1 : 100,
      }),
      trace(map.ringed, { symbol: "circle-open", size: 11, color: "#000", line: { width: 1.5 } }),
    ];
  }

  function draw() {
    for (const button of explorer.querySelectorAll("button[value]")) {
      const isSwitch = button.parentElement.matches("fieldset");
      button.ariaPressed = isSwitch ? button.value === colouring : button === choice?.button;
    }
    find(".key").hidden = colouring !== "group";
    find(".scale").hidden = colouring === "group";
    find(".choice").hidden = !choice;
    for (const map of maps) {
      map.ringed = ringed(map);
      map.places = placesOfNames(map);
      const drawing = traces(map);
      Plotly.react(map.plot, drawing, map.plot.layout, plotConfig(drawing));
    }
  }

  // The function that gives a point's place on its plot, in pixels.
  function pixels(map) {
    const { xaxis, yaxis } = map.plot._fullLayout;
    const along = (axis, values) => {
      const [start, scale] = [axis.range[0], axis._length / (axis.range[1] - axis.range[0])];
      return (point) => (values[point] - start) * scale;
    };
    const [across, upward] = [along(xaxis, map.x), along(yaxis, map.y)];
    return (point) => [xaxis._offset + across(point), yaxis._offset + yaxis._length - upward(point)];
  }

  function shape(parent, tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return parent.appendChild(element);
  }

  // A name goes on the member nearest to its group's middle, since the middle itself may be empty.
  function placesOfNames(map) {
    const members = map.groups.names.map(() => []);
    for (const point of choice?.points ?? everyPoint) members[map.groups.of[point]]?.push(point);
    const present = members.filter((points) => points.length);
    if (present.length > MOST_NAMES || (!data.labels && members.length < 2)) return [];
    return present.map((points) => {
      const sorted = (values) => points.toSorted((a, b) => values[a] - values[b]);
      const [across, upward, half] = [sorted(map.x), sorted(map.y), points.length >> 1];
      const [x, y] = [map.x[across[half]], map.y[upward[half]]];
      const middle = least(points, (point) => Math.hypot(map.x[point] - x, map.y[point] - y));
      return { middle, top: upward[Math.floor(0.95 * points.length)] };
    });
  }

  function least(points, cost, limit = Infinity) {
    let best;
    for (const point of points) {
      const value = cost(point);
      if (value < limit) [best, limit] = [point, value];
    }
    return best;
  }

  // A name moves up or down to keep clear of others, and is left out if that is not enough.
  function writeNames(map) {
    const layer = map.figure.querySelector(".names");
    const [place, taken] = [pixels(map), []];
    layer.replaceChildren();
    for (const { middle, top } of map.places) {
      const [[centre, inside], [, above]] = [place(middle), place(top)];
      const level = inside - above < 2 * LINE ? Math.max(above - LINE, LINE) : inside; // it would hide a small group
      if (centre < 0 || centre > layer.clientWidth) continue;
      const [text, name] = [shape(layer, "text", {}), groupOf(map, middle)];
      text.textContent = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name;
      const half = text.getComputedTextLength() / 2 + 2;
      const x = Math.max(half, Math.min(centre, layer.clientWidth - half));
      const isFree = (y) => taken.every((box) => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y) >= LINE);
      const y = [0, -1, 1].map((lines) => level + lines * LINE).find(isFree);
      if (y === undefined) {
        text.remove();
        continue;
      }
      text.setAttribute("transform", `translate(${x} ${y})`);
      taken.push({ x, y, half });
    }
  }

  // Pointing

  // A ringed point goes before a chosen one, that before one whose neighbours are known, and that before the rest.
  function pick(map, event) {
    const [box, placeOf] = [map.plot.getBoundingClientRect(), pixels(map)];
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const distance = (point) => {
      const place = placeOf(point);
      return Math.sqrt((place[0] - left) ** 2 + (place[1] - top) ** 2);
    };
    return (
      least(map.ringed, distance, REACH / 1.5) ??
      least(choice?.points ?? [], distance, REACH) ??
      least(examined, distance, REACH / 4) ??
      least(everyPoint, distance, REACH)
    );
  }

  function describe(map, point) {
    const kept = map.reliability[point];
    const codes = map.findings.filter((finding) => finding.members.has(point)).map((finding) => finding.code);
    const lines = [idOf(point), groupOf(map, point), kept < 0 ? "reliability not queried" : `reliability ${kept}%`];
    lines.push(`findings: ${codes.join(", ") || "none"}`);
    if (!data.neighbors[point]) return [...lines, "outside the sample: its neighbours were not examined"];
    const tally = new Map();
    for (const name of data.neighbors[point].map((near) => groupOf(map, near) || "in no group")) {
      tally.set(name, (tally.get(name) ?? 0) + 1);
    }
    const shares = [...tally].sort((a, b) => b[1] - a[1]).map(([name, number]) => `${number} × ${name}`);
    return [...lines, `true neighbours${data.sampled ? " in a sample" : ""}: ${shares.join(", ")}`];
  }

  function linkNeighbours(map, point) {
    const layer = map.figure.querySelector(".links");
    layer.replaceChildren();
    if (point === undefined) return;
    const [place, neighbours] = [pixels(map), data.neighbors[point] ?? []];
    const [x1, y1] = place(point);
    for (const [x2, y2] of neighbours.map(place)) shape(layer, "line", { x1, y1, x2, y2 });
    for (const each of [...neighbours, point]) {
      const [cx, cy] = place(each);
      shape(layer, "circle", { cx, cy, r: each === point ? 6 : 3.5, fill: colourOf(map.groups.of[each]) });
    }
  }

  function indicate(map, point) {
    for (const each of maps) {
      linkNeighbours(each, point);
      each.figure.querySelector(".tip").hidden = each !== map || point === undefined;
    }
    if (point === undefined) return;
    const [tip, [x, y]] = [map.figure.querySelector(".tip"), pixels(map)(point)];
    tip.textContent = describe(map, point).filter(Boolean).join("\n");
    // The far corner leaves the neighbours in sight.
    const across = x > map.plot.clientWidth / 2 ? "left" : "right";
    tip.style.cssText = `${across}: 0; ${y > map.plot.clientHeight / 2 ? "top" : "bottom"}: 0`;
  }

  // Choosing

  function choose(button, message, options) {
    const select = find(".choice select");
    select.replaceChildren(...options.map((option) => new Option(option.title)));
    select.hidden = options.length < 2;
    select.onchange = () => {
      const { points, ring } = options[select.selectedIndex];
      const chosen = points();
      choice = { button, points: new Set(chosen), ringed: ring && chosen.length <= MOST_RINGS ? chosen : [] };
      draw();
    };
    find(".choice span").textContent = message;
    select.onchange();
  }

  function release() {
    choice = null;
    draw();
  }

  function groupsOption(map, names) {
    const points = () => everyPoint.filter((point) => names.includes(groupOf(map, point)));
    return { title: names.join(" | "), points };
  }

  function chooseFinding(map, code) {
    const finding = map.findings.find((each) => each.code === code);
    const title = finding.rowCount > 1 ? `all ${count(finding.rowCount)} rows` : "the row";
    const rows = { title, points: () => finding.points, ring: !finding.ofGroups };
    const cases = finding.cases.map((names) => groupsOption(map, names));
    const button = map.figure.querySelector(`figcaption [value=${code}]`);
    choose(button, `${map.name}: ${finding.message}`, finding.ofGroups ? [...cases, rows] : [rows, ...cases]);
  }

  function listRows(map, code) {
    const finding = map.findings.find((each) => each.code === code);
    const lines = finding.points.map((point) => `${idOf(point)}\t${groupOf(map, point)}`.trimEnd());
    const absent = finding.rowCount - lines.length;
    if (absent) lines.push(`... and ${count(absent)} that are not on this page: see finding.rows or --points`);
    return lines.join("\n");
  }

  function connect() {
    const toggle = (button, act) => (button.onclick = () => (choice?.button === button ? release() : act()));
    for (const button of explorer.querySelectorAll("fieldset button")) {
      button.onclick = () => {
        colouring = button.value;
        draw();
      };
    }
    find(".ramp").style.background = `linear-gradient(to right, ${VIRIDIS})`;
    find(".choice button").onclick = release;

    const keys = [...(data.labels?.names ?? []).slice(0, MOST_KEYS).entries()];
    const inOrder = new Intl.Collator("en", { numeric: true }).compare;
    for (const [place, [group, name]] of keys.sort((a, b) => inOrder(a[1], b[1])).entries()) {
      const button = Object.assign(document.createElement("button"), { value: name, textContent: name });
      button.style.setProperty("--colour", colourOf(group));
      if (place >= MOST_NAMES) button.tabIndex = -1; // hundreds of stops would bury the rest of the page
      toggle(find(".key").appendChild(button), () => choose(button, name, [groupsOption(maps[0], [name])]));
    }
    if (find(".key").scrollHeight > find(".key").clientHeight + 2) {
      const some = keys.length < data.labels.names.length ? `the largest ${count(keys.length)} of ` : "";
      find(".key").prepend(`Scroll for ${some}${count(data.labels.names.length)} labels: `);
    }

    for (const map of maps) {
      for (const button of map.figure.querySelectorAll("figcaption button")) {
        toggle(button, () => chooseFinding(map, button.value));
      }
      // A tap arrives as a mouse move too.
      map.plot.addEventListener("mousemove", (event) => indicate(map, pick(map, event)));
      map.plot.addEventListener("mouseleave", () => indicate(map));
      map.plot.on("plotly_afterplot", () => {
        writeNames(map);
        linkNeighbours(map);
      });
    }

    for (const element of explorer.closest("article, main").querySelectorAll(".finding:has(.needs-map)")) {
      const [map, code] = [maps.find((each) => each.name === element.dataset.map), element.dataset.code];
      element.querySelector(".needs-map").hidden = false;
      element.querySelector("button").onclick = () => {
        chooseFinding(map, code);
        map.figure.scrollIntoView({ block: "center" });
      };
      element.querySelector("details").ontoggle = () => (element.querySelector("textarea").value = listRows(map, code));
    }
  }

  addEventListener("DOMContentLoaded", () => drawn.then(connect).then(draw));
})(document.currentScript.parentElement);
