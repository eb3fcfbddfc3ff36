// The report's calculator: the arithmetic of stages/prediction/scoring.py, on the model embedded in the page.
(() => {
  "use strict";
  const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
  const versions = [embedded("saved-model"), ...embedded("recalibrated-models")];
  let [model] = versions;
  const form = document.getElementById("calculator");
  const fields = new Map([...form.querySelectorAll("[data-variable]")].map((field) => [field.dataset.variable, field]));

  // A number as typed, or why it is none. Nothing is dropped or guessed: 2,5 is 2.5, but 2,500 could be either.
  function read(typed) {
    const text = typed.trim().replace(/^\u2212/, "-");
    if (!text) return { problem: "empty" };
    if (/^[+-]?[1-9]\d{0,2}(,\d{3})+$/.test(text)) return { problem: "ambiguous" };
    if (!/^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text)) return { problem: "unreadable" };
    return { value: Number(text.replace(",", ".")) };
  }

  // As the model takes it: a value beyond a cap is that cap.
  function valueOf(name) {
    const [lowest = -Infinity, highest = Infinity] = model.predictors[name].variable.cap;
    return Math.min(Math.max(read(fields.get(name).value).value, lowest), highest);
  }

  // Every problem but "outside" leaves the subject without a risk.
  function problemOf(name) {
    const { range, variable } = model.predictors[name];
    if (!range) return fields.get(name).selectedIndex > 0 ? "" : "empty";
    const { value: typed, problem } = read(fields.get(name).value);
    const value = valueOf(name);
    const [lowest, highest] = model.accepted[name];
    if (problem) return problem;
    if (typed < variable.valid[0] || typed > variable.valid[1]) return "invalid";
    if (value < 0 && range[0] >= 0) return "negative";
    if (value < lowest || value > highest) return "far";
    return value < range[0] || value > range[1] ? "outside" : "";
  }

  function splineColumns(x, knots) {
    const cubes = knots.map((knot) => Math.max(x - knot, 0) ** 3);
    const [before, last] = knots.slice(-2);
    const tail = (knot) => (cubes.at(-2) * (last - knot) - cubes.at(-1) * (before - knot)) / (last - before);
    return knots.slice(0, -2).map((knot, j) => (cubes[j] - tail(knot)) / (last - knots[0]) ** 2);
  }

  function columnsOf(name) {
    const { variable, reference, knots, centre, range } = model.predictors[name];
    if (!range) {
      const position = Number(fields.get(name).selectedOptions[0].dataset.position);
      return Object.keys(variable.levels).map((_, i) => Number(i === position)).filter((_, i) => i !== reference);
    }
    const x = (variable.log ? Math.log(valueOf(name)) : valueOf(name)) / variable.per;
    const powers = Array.from({ length: (variable.degree ?? 1) - 1 }, (_, i) => (x - centre) ** (i + 2));
    return [x, ...(knots.length ? splineColumns(x, knots) : powers)];
  }

  function score(intercept, weights) {
    const columns = model.terms.flatMap((term) => {
      const [first, second = [1]] = term.split(":").map(columnsOf);
      return second.flatMap((b) => first.map((a) => a * b));
    });
    return columns.reduce((sum, column, i) => sum + column * weights[i], intercept);
  }

  // The series z + z³/3 + z⁵/15 + … times the normal density.
  function normalDistribution(z) {
    if (Math.abs(z) > 8) return Number(z > 0);
    let sum = 0;
    for (let term = z, k = 3; Math.abs(term) > 1e-17; term *= (z * z) / k, k += 2) sum += term;
    return Number.isNaN(z) ? NaN : 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  }

  const links = {
    hazard: (u) => 1 - Math.exp(-u),
    odds: (u) => 1 - 1 / (1 + u),
    normal: (u) => normalDistribution(Math.log(u)),
  };

  // With competing events, each interval adds the event's share of all who leave in it.
  function incidence(stratum, intervals) {
    const relative = model.causes.map((cause) => Math.min(Math.exp(score(cause.intercept, cause.coefficients)), 1e100));
    let [risk, survival] = [0, 1];
    for (let j = 0; j < intervals; j++) {
      const hazards = model.causes.map(({ jumps, squares }, k) => relative[k] * (jumps[stratum][j] + (relative[k] * squares[stratum][j]) / 2));
      const anyCause = hazards.reduce((sum, hazard) => sum + hazard);
      const leaving = -survival * Math.expm1(-anyCause);
      if (anyCause > 0) risk += (leaving * hazards[0]) / anyCause;
      survival -= leaving;
    }
    return risk;
  }

  function riskBy(time, stratum) {
    const baseline = model.baselines[stratum]?.values[time] ?? NaN;
    if (Number.isNaN(baseline)) return NaN;
    if (model.link === "causes") return incidence(stratum, model.intervals[time]);
    return links[model.link](baseline * Math.exp(score(model.intercept, model.coefficients.map(({ value }) => value))));
  }

  function percent(risk) {
    return risk < 0.001 ? "<0.1%" : risk > 0.999 ? ">99.9%" : `${(100 * risk).toFixed(1)}%`;
  }

  function update() {
    model = versions[form.querySelector("[data-version]")?.selectedIndex ?? 0];
    const problems = new Map([...fields.keys()].map((name) => [name, problemOf(name)]));
    const usable = [...problems.values()].every((problem) => ["", "outside"].includes(problem));
    const stratum = model.baselines.findIndex(({ levels }) => levels.every((code, i) => code === fields.get(model.strata[i]).value));
    form.querySelectorAll("output").forEach((output, i) => {
      const risk = usable ? riskBy(i, stratum) : NaN;
      output.dataset.risk = risk;
      output.textContent = !usable ? "–" : Number.isNaN(risk) ? output.dataset.absent : percent(risk);
    });
    form.querySelector("[data-incomplete]").hidden = ![...problems.values()].includes("empty");
    for (const message of form.querySelectorAll("[data-problem]")) {
      const { about, problem } = message.dataset;
      message.hidden = problems.get(about) !== problem || (problem === "outside" && !usable);
    }
    for (const [name, field] of fields) {
      field.setAttribute("aria-invalid", !["", "empty", "outside"].includes(problems.get(name)));
    }
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
})();
