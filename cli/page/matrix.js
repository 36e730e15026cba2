// The table of targets against kinds of operator.

/** The operators of each name, the commonest first. */
function kindsOf(operators) {
  const kinds = new Map(operators.map((op) => [op.name, []]));
  operators.forEach((op) => kinds.get(op.name).push(op));
  return [...kinds].sort(([, a], [, b]) => b.length - a.length);
}

function shareCell(share) {
  const bar = share.endsWith("%") && html("span", { class: "bar", style: `--share: ${share}` });
  return html("td", { class: "number" }, share, bar);
}

/** The worst verdict on the operators of one kind, and how many have it unless all do. */
function kindCell(target, name, operators, visit) {
  const verdict = Object.keys(VERDICTS).find((worst) => operators.some((op) => target.verdictOf(op) === worst));
  const worst = operators.filter((op) => target.verdictOf(op) === verdict);
  const { mark, word } = VERDICTS[verdict];
  const title = `${name} on ${target.name}: ${word} for ${worst.length} of ${operators.length}`;
  const count = verdict !== "yes" && worst.length < operators.length ? ` ${worst.length}` : "";
  const button = html("button", { class: verdict, title, click: () => visit(target, worst[0]) }, mark + count);
  return html("td", { class: "kind" }, button);
}

/** `choose(target)` is called for a click on a row, and before it `visit(target, op)` for one on a kind. */
function drawMatrix(targets, operators, choose, visit) {
  const kinds = kindsOf(operators);
  const heading = (text, classes = "") => html("th", { scope: "col", class: classes }, text);
  const head = html(
    "tr",
    {},
    heading("Target"),
    heading("Verdict"),
    ["Operators", "MACs", "Partitions", "Crossing"].map((text) => heading(text, "number")),
    kinds.map(([name, all]) => heading([html("code", { title: name }, name), String(all.length)], "kind")),
    heading("Main obstacle"),
  );
  for (const target of targets) {
    const [main] = target.obstacles;
    const reason = main ? `${main.extent}: ${main.reason}` : "";
    target.row = html(
      "tr",
      { click: () => choose(target) },
      html("th", { scope: "row" }, html("button", { title: target.description }, target.name)),
      html("td", {}, badge(target.verdict)),
      shareCell(target.operator_share),
      shareCell(target.mac_share),
      [String(target.partitions), target.crossing].map((text) => html("td", { class: "number" }, text)),
      kinds.map(([name, all]) => kindCell(target, name, all, visit)),
      html("td", { class: "obstacle", title: reason }, reason),
    );
  }
  fill(byId("matrix"), html("thead", {}, head), html("tbody", {}, targets.map((target) => target.row)));
}
