// The drawing of one subgraph, which scrolls and zooms, and the strip above it.

const LETTER_WIDTH = 7.3;
const LONGEST_LABEL = 30;
const TEXT_INSET = 28;
/** Below this scale the text is too small to read, and is not drawn. */
const READABLE_SCALE = 0.4;
const LARGEST_SCALE = 2;

const shorten = (text) => (text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text);

/** The subgraph's inputs, operators and outputs, each with the nodes that it reads. */
function nodesOf({ tensors, inputs, outputs, operators }) {
  const producers = new Map();
  const node = (name, type, reads, writes, fields) => {
    const labels = [shorten(name), shorten(type)];
    const width = Math.ceil(Math.max(...labels.map((label) => label.length)) * LETTER_WIDTH) + TEXT_INSET + 12;
    const sources = [...new Set(reads.map((tensor) => producers.get(tensor)))].filter(Boolean);
    const made = { name, labels, width, sources, ...fields };
    writes.forEach((tensor) => producers.set(tensor, made));
    return made;
  };
  const typeOf = (tensor) => tensors[tensor]?.type ?? "";
  return [
    ...inputs.map((i) => node(tensors[i].name || "input", typeOf(i), [], [i], { isInput: true })),
    ...operators.map((op) => node(`${op.index} ${op.name}`, typeOf(op.outputs[0]), op.inputs, op.outputs, { op })),
    ...outputs.map((i) => node(tensors[i].name || "output", typeOf(i), [i], [], {})),
  ];
}

function drawNode(node, choose) {
  const { op, width, labels } = node;
  node.mark = svg("text", { class: "mark", x: TEXT_INSET / 2 + 1, y: 25 }, !op && (node.isInput ? "↓" : "→"));
  node.element = svg(
    "g",
    { class: "port node", transform: `translate(${node.x - width / 2} ${node.y})` },
    svg("title", {}, node.name),
    svg("rect", { width, height: NODE_HEIGHT, rx: op ? 6 : NODE_HEIGHT / 2 }),
    node.mark,
    svg("text", { class: "name", x: TEXT_INSET, y: 17 }, labels[0]),
    svg("text", { class: "type", x: TEXT_INSET, y: 32 }, labels[1]),
  );
  return op ? assign(node.element, { "data-index": op.index, click: () => choose(op) }) : node.element;
}

class GraphView {
  #viewport = byId("viewport");
  #graph = byId("graph");
  #strip = byId("strip");
  #cursor = svg("line", { y2: 1 });
  #choose;
  #nodes = [];
  #drawing;
  #scale = 1;
  subgraph;

  /** `choose(op)` is called for a click on a node, and `visit(op)` for one on the strip. */
  constructor(choose, visit) {
    this.#choose = choose;
    const viewport = this.#viewport;
    viewport.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse" && event.buttons === 1 && !event.target.closest("[data-index]")) {
        viewport.scrollBy(-event.movementX, -event.movementY);
      }
    });
    viewport.addEventListener("wheel", (event) => {
      if (event.ctrlKey) {
        event.preventDefault();
        this.zoom(2 ** (-event.deltaY / 300));
      }
    });
    this.#strip.addEventListener("click", (event) => {
      const { left, width } = this.#strip.getBoundingClientRect();
      const { operators } = this.subgraph;
      const op = operators[Math.floor(((event.clientX - left) / width) * operators.length)];
      if (op) {
        visit(op);
      }
    });
  }

  draw(subgraph) {
    const nodes = nodesOf(subgraph);
    this.subgraph = subgraph;
    this.#nodes = nodes.filter((node) => node.op);
    this.#drawing = layOut(nodes);
    const { width, height, edges } = this.#drawing;
    for (const edge of edges) {
      edge.element = svg("path", { class: edge.isFar ? "far edge" : "edge", d: edge.path });
    }
    fill(this.#graph, edges.map((edge) => edge.element), nodes.map((node) => drawNode(node, this.#choose)));
    assign(this.#graph, { viewBox: `0 0 ${width} ${height}` });
    this.#setScale(1);
    this.#centre(nodes[0]?.x ?? 0, 0);
  }

  /** `verdictOf(op)` colours and marks each operator, and `chosen`, if there is one, stands out with its edges. */
  paint(verdictOf, chosen) {
    const runs = [];
    for (const { op, element, mark } of this.#nodes) {
      const verdict = verdictOf(op);
      const classes = `${verdict} node${op === chosen ? " chosen" : ""}`;
      if (element.getAttribute("class") !== classes) {
        element.setAttribute("class", classes);
        mark.textContent = VERDICTS[verdict].mark;
      }
      runs.at(-1)?.class === verdict ? ++runs.at(-1).width : runs.push({ class: verdict, x: op.index, width: 1 });
    }
    for (const { from, to, element } of this.#drawing.edges) {
      element.classList.toggle("chosen", Boolean(chosen) && (from.op === chosen || to.op === chosen));
    }
    // Problems stand taller, so that the strip reads without colour.
    const top = (run) => ({ no: 0, unknown: 0.35 })[run.class] ?? 0.7;
    fill(
      assign(this.#strip, { viewBox: `0 0 ${Math.max(this.#nodes.length, 1)} 1` }),
      runs.map((run) => svg("rect", { ...run, y: top(run), height: 1 })),
      chosen && assign(this.#cursor, { x1: chosen.index + 0.5, x2: chosen.index + 0.5 }),
    );
  }

  reveal(op) {
    const { x, y } = this.#nodes[op.index];
    this.#setScale(this.#scale < READABLE_SCALE ? 1 : this.#scale);
    this.#centre(x, y + NODE_HEIGHT / 2);
  }

  /** Keeps the middle of the view where it is. A factor of 0 shows the whole graph. */
  zoom(factor) {
    const { clientWidth, clientHeight } = this.#viewport;
    const [view, graph] = [this.#viewport, this.#graph].map((element) => element.getBoundingClientRect());
    const x = (view.left + clientWidth / 2 - graph.left) / this.#scale;
    const y = (view.top + clientHeight / 2 - graph.top) / this.#scale;
    const whole = Math.min(clientWidth / this.#drawing.width, clientHeight / this.#drawing.height, 1);
    this.#setScale(Math.min(Math.max(this.#scale * factor, whole), LARGEST_SCALE));
    this.#centre(x, y);
  }

  #setScale(scale) {
    this.#scale = scale;
    assign(this.#graph, { width: this.#drawing.width * scale, height: this.#drawing.height * scale });
    this.#graph.classList.toggle("distant", scale < READABLE_SCALE);
  }

  #centre(x, y) {
    const { clientWidth, clientHeight } = this.#viewport;
    this.#viewport.scrollTo(x * this.#scale - clientWidth / 2, y * this.#scale - clientHeight / 2);
  }
}
