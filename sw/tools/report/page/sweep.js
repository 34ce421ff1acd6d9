// The page for a sweep: a chosen statistic against each varied key.

const mostStallBars = 32;

/** All of a point's kernels as one. */
function combined(kernels) {
  const counters = {};
  for (const [name, count] of kernels.flatMap((kernel) => Object.entries(kernel.counters))) {
    counters[name] = (counters[name] ?? 0) + count;
  }
  const total = (valueOf) => sum(kernels, valueOf);
  return {
    counters, cycles: total((kernel) => kernel.cycles), ns: total((kernel) => kernel.ns),
    warp_instructions: total((kernel) => kernel.warp_instructions),
    full_warps: total((kernel) => kernel.warp_instructions * kernel.simt_efficiency),
    resident: total((kernel) => kernel.cycles * kernel.occupancy.achieved),
    energy: total((kernel) => kernel.estimated_energy_nj?.total),
  };
}

function statisticsOf(points) {
  const hits = (cache) => ({kernel: {counters}}) =>
    100 * counters[`${cache}.read_hits`] / (counters[`${cache}.read_hits`] + counters[`${cache}.read_misses`]);
  const counters = distinct(points.flatMap((point) => Object.keys(point.kernel.counters)));
  return new Map([
    ["Kernel cycles", ({kernel}) => kernel.cycles],
    ["Kernel time (µs)", ({kernel}) => kernel.ns / 1000],
    ["Whole run (µs)", (point) => point.simulated_ns / 1000],
    ["Time with work (µs)", (point) => point.time?.busy_ns / 1000],
    ["Copies (µs)", (point) => point.time?.copies_ns / 1000],
    ["Migration (µs)", (point) => point.time?.migration_ns / 1000],
    ["IPC", ({kernel}) => kernel.warp_instructions / kernel.cycles],
    ["SIMT efficiency (%)", ({kernel}) => 100 * kernel.full_warps / kernel.warp_instructions],
    ["Achieved occupancy (%)", ({kernel}) => 100 * kernel.resident / kernel.cycles],
    ["L1 hit rate (%)", hits("l1")],
    ["L2 hit rate (%)", hits("l2")],
    ["DRAM (GB/s)", ({kernel}) => dramBytes(kernel) / kernel.ns],
    ["Estimated energy (µJ)", ({kernel}) => kernel.energy / 1000],
    ...counters.map((name) => [name, ({kernel}) => kernel.counters[name]]),
    // Copies and migration are no kernel's, and they make most of these.
    ...counters.filter((name) => /^(pcie|switch|managed)\./.test(name))
        .map((name) => [`${name}, whole run`, (point) => point.counters[name]]),
  ]);
}

/** Each --vary is a dimension, and has one key or several that change together. */
function dimensionsOf(varied, keys, points) {
  return varied.map((own) => {
    const valueOf = (point) => own.map((key) => point.values[keys.indexOf(key)]).join(":");
    return {name: own.join(":"), values: distinct(points.map(valueOf)), valueOf};
  });
}

function colourIn({values}, index) {
  return values.length > 1 && values.map(Number).every(Number.isFinite) ? shade(index, values.length) : colour(index);
}

function legendOf(series, usePointStyle) {
  return {
    display: series.values.length > 1, position: "top", title: {display: true, text: series.name},
    labels: {usePointStyle, boxWidth: usePointStyle ? 7 : 11, boxHeight: usePointStyle ? 7 : 11, padding: 10},
  };
}

/** Numbers get lines on a true axis, logarithmic if they rise by a constant factor; words get bars. */
function addPlot(parent, figure, points, along, series, [statistic, valueOf]) {
  const numbers = along.values.map(Number).sort((a, b) => a - b);
  const isNumeric = numbers.every(Number.isFinite);
  const isGeometric = numbers.length > 2 && numbers[0] > 0 && numbers.at(-1) / numbers[0] >= 2 ** (numbers.length - 1);
  const datasets = series.values.map((name, index) => {
    const tint = colourIn(series, index);
    const data = points.filter((point) => series.valueOf(point) === name)
        .map((point) => ({x: isNumeric ? Number(along.valueOf(point)) : along.valueOf(point), y: valueOf(point)}));
    return {
      label: name, borderColor: tint, backgroundColor: tint, borderWidth: isNumeric ? 2 : 0,
      pointRadius: 4, pointStyle: ["circle", "rect", "triangle", "rectRot"][index % 4], maxBarThickness: 48,
      data: isNumeric ? data.sort((a, b) => a.x - b.x) : data,
    };
  });
  const x = !isNumeric ? categories({labels: along.values}) : {
    type: isGeometric ? "logarithmic" : "linear", min: numbers[0], max: numbers.at(-1), ticks: {callback: String, maxRotation: 0},
    afterBuildTicks(scale) { scale.ticks = numbers.map((value) => ({value})); },
  };
  addFigure(parent, {...figure, height: 320}, {
    type: isNumeric ? "line" : "bar",
    data: {datasets},
    options: {
      clip: false,
      layout: {padding: {right: 8}},
      scales: {x: axis(along.name, x), y: amounts(statistic, {beginAtZero: true})},
      plugins: {legend: legendOf(series, isNumeric)},
    },
  });
}

/** The chart that papers have: each program's speed at each value, over that at the first. */
function addSpeedups(parent, programs, points, along, caption) {
  const timeOf = (program, value) => points.find((point) => point.program === program && along.valueOf(point) === value)?.kernel.ns;
  const complete = programs.filter((program) => along.values.every((value) => timeOf(program, value) > 0));
  if (complete.length < 2 || along.values.length < 2) return;
  const datasets = along.values.map((value, index) => {
    const speedups = complete.map((program) => timeOf(program, along.values[0]) / timeOf(program, value));
    const mean = Math.exp(sum(speedups, Math.log) / speedups.length);
    return {label: value, backgroundColor: colourIn(along, index), maxBarThickness: 48, data: [...speedups, mean]};
  });
  const title = `Speed-up over ${along.name}=${along.values[0]}`;
  addFigure(parent, {title, caption, height: 320, wide: complete.length > 4}, {
    type: "bar",
    data: {labels: [...complete, "geometric mean"], datasets},
    options: {
      scales: {x: categories(), y: amounts("Speed-up of the kernels", {grace: "5%", grid: {color: ({tick}) => (tick?.value === 1 ? ink : "#e8ebef")}})},
      plugins: {legend: legendOf(along, false)},
    },
  });
}

function addChoice(parent, name, values, onchange) {
  const select = Object.assign(element("select", values.map((value) => new Option(value, value))), {onchange});
  add(parent, "label", name, select);
  return select;
}

/** The points at which each dimension but the `free` ones has the value that its menu holds. */
function slice(points, held, free) {
  const others = [...held].filter(([dimension]) => !free.includes(dimension));
  return {
    shown: points.filter((point) => others.every(([dimension, menu]) => dimension.valueOf(point) === menu.value)),
    where: others.length === 0 ? "" : `At ${others.map(([{name}, menu]) => `${name}=${menu.value}`).join(", ")}.`,
  };
}

/** Each plot shows two dimensions; `held` gives the values of any others. */
function addPlots(parent, program, points, dimensions, held, statistic) {
  add(parent, "h2", program);
  const figures = add(parent, "div.figures");
  dimensions.forEach((along, index) => {
    const series = dimensions.length > 1 ? dimensions[(index + 1) % dimensions.length] : {values: [""], valueOf: () => ""};
    const {shown, where} = slice(points, held, [along, series]);
    addPlot(figures, {title: `${statistic[0]} against ${along.name}`, caption: where}, shown, along, series, statistic);
  });
  if (points.length <= mostStallBars) {
    const caption = dimensions.map(({name}) => name).join(", ");
    addStalls(figures, {title: "Issue slots", caption: caption && `By ${caption}.`, wide: dimensions.length % 2 === 0}, points, true);
  }
}

function showSweep(main, {varied, points: given, failures}) {
  const keys = varied.flat();
  const points = given.map((point) => ({...point, kernel: combined(point.profiles), label: point.values.join(", ")}));
  const programs = distinct(points.map((point) => point.program));
  const dimensions = dimensionsOf(varied, keys, points);
  const statistics = statisticsOf(points);
  const ownPoints = (program) => points.filter((point) => point.program === program);

  document.title = "Sweep – Heddle";
  add(main, "h1", `Sweep of ${keys.join(", ") || "programs"}`);
  const list = add(main, "ul.verdicts");
  for (const program of programs) {
    const own = ownPoints(program).filter((point) => point.kernel.ns > 0).sort((a, b) => a.kernel.ns - b.kernel.ns);
    if (own.length < 2) continue;
    const place = (point) => keys.map((key, i) => `${key}=${point.values[i]}`).join(", ");
    const [best, spread] = [timeText(own[0].kernel.ns), own.at(-1).kernel.ns / own[0].kernel.ns];
    add(list, "li", element("b", program), spread < 1.01 ? `'s kernels take ${best} at every point, to within 1%.` :
      `'s kernels are fastest at ${place(own[0])}, in ${best}, and take ${spread.toFixed(2)} times as long at ${place(own.at(-1))}.`);
  }
  for (const {point, reason} of failures) add(list, "li.fault", `${point} failed: ${reason}`);
  if (list.children.length === 0) list.remove();

  const controls = add(main, "p");
  const plots = add(main, "div");
  const draw = () => {
    for (const chart of Object.values(Chart.instances)) chart.destroy();
    plots.replaceChildren();
    const overview = add(plots, "div.figures");
    for (const along of dimensions) {
      const {shown, where} = slice(points, held, [along]);
      addSpeedups(overview, programs, shown, along, where);
    }
    for (const program of programs) {
      addPlots(plots, program, ownPoints(program), dimensions, held, [chosen.value, statistics.get(chosen.value)]);
    }
  };
  const chosen = addChoice(controls, "Statistic", [...statistics.keys()], draw);
  const held = new Map(dimensions.length < (programs.length > 1 ? 2 : 3) ? [] : dimensions.map((dimension) =>
    [dimension, addChoice(controls, `Where not shown, ${dimension.name}`, dimension.values, draw)]));
  draw();

  add(main, "h2", "Points");
  const figure = (name, digits) => [name, (point) => {
    const value = statistics.get(name)(point);
    return Number.isFinite(value) ? (digits === 0 ? whole(value) : fixed(value, digits)) : "–";
  }];
  addTable(main, [
    ["Program", (point) => point.program, "text"],
    ...keys.map((key, i) => [key, (point) => point.values[i], "text"]),
    figure("Kernel cycles", 0), figure("IPC", 2), figure("SIMT efficiency (%)", 1), figure("L1 hit rate (%)", 1), figure("DRAM (GB/s)", 1),
    ["Bound by", (point) => distinct(point.profiles.map((kernel) => kernel.bound)).join(", "), "text"],
  ], points);
}
