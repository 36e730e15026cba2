// The panel beside the graph: the chosen operator, and all that stands in the chosen target's way.

const labelOf = (op) => `${op.subgraph.index === 0 ? "" : `${op.subgraph.index}:`}${op.index} ${op.name}`;

/** Pairs of a term and its text. Those without text are left out. */
const fields = (...pairs) =>
  html("dl", {}, pairs.map(([term, text]) => text && [html("dt", {}, term), html("dd", {}, text)]));

const listed = (title, items) =>
  items.length > 0 && [html("h3", {}, title), html("ul", {}, items.map((item) => html("li", {}, item)))];

const detail = (op, found) => found !== op.name && html("p", {}, found);

const headline = ({ verdict, reason }) => html("strong", {}, `${VERDICTS[verdict].mark} ${reason}`);

function findingCard({ obstacle, found, limit }) {
  const facts = fields(["found", found], ["limit", limit], ["hint", obstacle.hint], ["rule", obstacle.rule]);
  return html("div", { class: `finding ${obstacle.verdict}` }, headline(obstacle), facts);
}

function tensorItem(tensor) {
  if (!tensor) {
    return html("span", { class: "muted" }, "left out");
  }
  const type = html("span", { class: "muted" }, tensor.type, tensor.constant && ", constant");
  return [html("code", { class: "tensor" }, tensor.name), type];
}

function showOperator(target, op) {
  if (!op) {
    fill(byId("details"), html("p", { class: "muted" }, "Click an operator to see its verdict and the reason."));
    return;
  }
  const { findings = [], becomes = {}, notes = [] } = target.answers.get(op) ?? {};
  const tensors = (indices) => indices.map((index) => tensorItem(op.subgraph.tensors[index]));
  fill(
    byId("details"),
    html("h2", {}, labelOf(op), badge(target.verdictOf(op))),
    op.macs && html("p", { class: "muted" }, `${op.macs} MACs`),
    findings.map(findingCard),
    listed("Becomes", Object.entries(becomes).map(([vocabulary, layer]) => `${layer} (${vocabulary})`)),
    listed("Notes", notes),
    listed("Inputs", tensors(op.inputs)),
    listed("Outputs", tensors(op.outputs)),
  );
}

/** Its operators are listed only once it is opened, since there may be thousands. */
function obstacleCard(obstacle, visit) {
  if (!obstacle.cases[0].op) {
    return obstacle.cases.map(findingCard);
  }
  const summary = html("summary", {}, headline(obstacle), html("p", { class: "muted" }, obstacle.extent));
  const card = html("details", { class: `finding ${obstacle.verdict}` }, summary);
  const link = ({ op, found }) =>
    html("li", {}, html("button", { class: "link", click: () => visit(op) }, labelOf(op)), detail(op, found));
  const list = () =>
    card.append(fields(["hint", obstacle.hint], ["rule", obstacle.rule]), html("ul", {}, obstacle.cases.map(link)));
  card.addEventListener("toggle", list, { once: true });
  return card;
}

function showTarget(target, visit) {
  fill(
    byId("obstacles"),
    html("h2", {}, target.name, badge(target.verdict)),
    html("p", { class: "muted" }, target.description),
    target.obstacles.map((obstacle) => obstacleCard(obstacle, visit)),
    fields(["version", target.product_version], ["source", target.source]),
  );
}
