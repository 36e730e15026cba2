// Reads the report that `page_json` wrote, and keeps the parts of the page in step.

const report = JSON.parse(byId("report").textContent);
const { subgraphs, targets } = report;

subgraphs.forEach((subgraph, index) => {
  subgraph.index = index;
  subgraph.operators.forEach((op, position) => Object.assign(op, { subgraph, index: position }));
});
const operators = subgraphs.flatMap((subgraph) => subgraph.operators);

for (const target of targets) {
  const operatorAt = (subgraph, index) => subgraphs[subgraph]?.operators[index];
  target.answers = new Map();
  for (const [subgraph, index, support] of target.operators) {
    target.answers.set(operatorAt(subgraph, index), { ...target.supports[support], findings: [] });
  }
  for (const obstacle of target.obstacles) {
    obstacle.cases = obstacle.cases.map(([subgraph, index, found, limit]) => {
      const finding = { obstacle, op: operatorAt(subgraph, index), found, limit };
      target.answers.get(finding.op)?.findings.push(finding);
      return finding;
    });
  }
  target.verdictOf = (op) => target.answers.get(op)?.verdict ?? "unmet";
  target.hasProblem = (op) => ["no", "unknown"].includes(target.verdictOf(op));
}

const chosen = { target: undefined, op: undefined };
const view = new GraphView(chooseOperator, visit);

function chooseOperator(op) {
  chosen.op = op;
  view.paint(chosen.target.verdictOf, op);
  showOperator(chosen.target, op);
  byId("details").parentElement.scrollTop = 0;
  byId("position").value = "";
}

function chooseSubgraph(subgraph) {
  if (subgraph !== view.subgraph) {
    view.draw(subgraph);
    byId("subgraph").selectedIndex = subgraph.index;
  }
}

/** Chooses an operator and brings it into view. */
function visit(op) {
  chooseSubgraph(op.subgraph);
  chooseOperator(op);
  view.reveal(op);
}

function chooseTarget(target) {
  chosen.target = target;
  targets.forEach((other) => other.row.classList.toggle("chosen", other === target));
  byId("target").selectedIndex = targets.indexOf(target);
  const subgraphOption = ({ index, name, operators: all }) => {
    const problems = all.filter(target.hasProblem).length;
    return html("option", {}, `Subgraph ${index} ${name}`, problems > 0 && ` (${countOf(problems, "problem")})`);
  };
  fill(byId("subgraph"), subgraphs.map(subgraphOption)).selectedIndex = view.subgraph.index;
  byId("next").disabled = byId("previous").disabled = !operators.some(target.hasProblem);
  showTarget(target, visit);
  chooseOperator(chosen.op);
}

/** Visits the next operator that `matches`, or with `backwards` the one before, going round at the ends. */
function step(matches, backwards) {
  const order = backwards ? [...operators].reverse() : operators;
  const op = order.slice(order.indexOf(chosen.op) + 1).find(matches) ?? order.find(matches);
  if (op) {
    visit(op);
  }
  const all = operators.filter(matches);
  byId("position").value = op ? `${all.indexOf(op) + 1} of ${all.length}` : "none";
}

/** An index such as "12" or "2:5" finds that operator. Other text is looked for in its name and its tensors' names. */
function matcherFor(query) {
  if (/^(\d+:)?\d+$/.test(query)) {
    const [index, subgraph = 0] = query.split(":").map(Number).reverse();
    return (op) => op.index === index && op.subgraph.index === subgraph;
  }
  const has = (named) => named?.name.toLowerCase().includes(query.toLowerCase());
  return (op) => has(op) || [...op.inputs, ...op.outputs].some((tensor) => has(op.subgraph.tensors[tensor]));
}

function listen() {
  const on = (id, type, listener) => byId(id).addEventListener(type, listener);
  on("target", "change", () => chooseTarget(targets[byId("target").selectedIndex]));
  on("subgraph", "change", () => {
    chooseSubgraph(subgraphs[byId("subgraph").selectedIndex]);
    chooseOperator(undefined);
  });
  on("next", "click", () => step(chosen.target.hasProblem, false));
  on("previous", "click", () => step(chosen.target.hasProblem, true));
  on("search", "keydown", (event) => {
    if (event.key === "Enter") {
      step(matcherFor(byId("search").value.trim()), event.shiftKey);
    }
  });
  on("zoom-in", "click", () => view.zoom(1.4));
  on("zoom-out", "click", () => view.zoom(1 / 1.4));
  on("zoom-fit", "click", () => view.zoom(0));
}

document.title = `${report.name} – litho check`;
fill(byId("model"), report.name);
fill(byId("facts"), [countOf(operators.length, "operator"), countOf(subgraphs.length, "subgraph"), report.size,
                     `checked by Litho ${report.litho}`].join(" · "));
fill(byId("legend"), ["yes", "no", "unknown"].map(badge));
fill(byId("target"), targets.map((target) => html("option", {}, `${VERDICTS[target.verdict].mark} ${target.name}`)));
byId("subgraph").hidden = subgraphs.length === 1;
drawMatrix(targets, operators, chooseTarget, (target, op) => {
  chooseTarget(target);
  visit(op);
  byId("explorer").scrollIntoView({ block: "nearest", behavior: "smooth" });
});
chooseSubgraph(subgraphs[0]);
chooseTarget(targets.find((target) => target.verdict !== "yes") ?? targets[0]);
listen();
