// The report's calculator: the arithmetic of stages/prediction/scoring.py, on the model embedded in the page.
(() => {
  "use strict";
  const model = JSON.parse(document.getElementById("saved-model").textContent);
  const form = document.getElementById("calculator");
  const fields = new Map([...form.querySelectorAll("[data-variable]")].map((field) => [field.dataset.variable, field]));

  function valueOf(name) {
    const { valueAsNumber } = fields.get(name);
    return model.predictors[name].variable.log && valueAsNumber <= 0 ? NaN : valueAsNumber;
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

  function score() {
    const columns = model.terms.flatMap((term) => {
      const [first, second = [1]] = term.split(":").map(columnsOf);
      return second.flatMap((b) => first.map((a) => a * b));
    });
    return columns.reduce((sum, column, i) => sum + column * model.coefficients[i].value, model.intercept);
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

  function percent(risk) {
    return risk < 0.001 ? "<0.1%" : risk > 0.999 ? ">99.9%" : `${(100 * risk).toFixed(1)}%`;
  }

  function update() {
    const stratum = model.baselines.find(({ levels }) => levels.every((code, i) => code === fields.get(model.strata[i]).value));
    const relative = Math.exp(score());
    form.querySelectorAll("output").forEach((output, i) => {
      const risk = links[model.link]((stratum?.values[i] ?? NaN) * relative);
      output.dataset.risk = risk;
      output.textContent = Number.isNaN(risk) ? output.dataset.absent : percent(risk);
    });
    for (const message of form.querySelectorAll("[data-invalid]")) {
      message.hidden = !Number.isNaN(valueOf(message.dataset.invalid));
    }
    for (const message of form.querySelectorAll("[data-outside]")) {
      const value = valueOf(message.dataset.outside);
      const [low, high] = model.predictors[message.dataset.outside].range;
      message.hidden = !(value < low || value > high);
    }
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
})();
