// A layered drawing, from top to bottom: choose each node's layer, order each layer, then place it.

const NODE_HEIGHT = 40;
const LAYER_HEIGHT = 66;
const MARGIN = 24;
const NODE_GAP = 18;
/** In a large graph, an edge over many layers gets no lane and swings out instead, which bounds the work. */
const LANE_BUDGET = 200_000;
const SWING = 320;
/** A layer that has this many nodes is full, since a tall drawing is easier to follow than a wide one. */
const FULL_LAYER = 12;
const SWEEPS = 4;
/** How hard each kind of item pulls its neighbours into line, so that the path of the data stays straight. */
const PULL = { data: 1, lane: 0.01, constant: 0.0001 };

/** As early as there is room; but inputs, and what is computed from constants alone, go just above their first use. */
function assignLayers(nodes) {
  const counts = nodes.map(() => 0);
  for (const node of nodes) {
    node.layer = node.sources.reduce((layer, source) => Math.max(layer, source.layer + 1), 0);
    node.isConstant = !node.isInput && node.sources.every((source) => source.isConstant);
    node.firstUse = Infinity;
    if (!node.isInput && !node.isConstant) {
      while (counts[node.layer] === FULL_LAYER) {
        ++node.layer;
      }
      ++counts[node.layer];
    }
  }
  for (const node of [...nodes].reverse()) {
    if ((node.isInput || node.isConstant) && node.firstUse < Infinity) {
      node.layer = node.firstUse - 1;
    }
    for (const source of node.sources) {
      source.firstUse = Math.min(source.firstUse, node.layer);
    }
  }
}

/** Fills the layers with the nodes, and with a lane for the edges from each node through the layers that they pass. */
function route(nodes) {
  const layers = [];
  const edges = [];
  const add = (item, pull) => {
    (layers[item.layer] ??= []).push(Object.assign(item, { pull, above: [], below: [], lane: [] }));
    return item;
  };
  const link = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  for (const to of nodes) {
    add(to, to.isConstant ? PULL.constant : PULL.data);
    for (const from of to.sources) {
      const passed = to.layer - from.layer - 1;
      const isFar = passed > LANE_BUDGET / nodes.length;
      edges.push({ from, to, passed, isFar });
      if (isFar) {
        continue;
      }
      while (from.lane.length < passed) {
        const last = from.lane.at(-1) ?? from;
        from.lane.push(add({ layer: last.layer + 1, width: 0 }, from.pull * PULL.lane));
        link(last, from.lane.at(-1));
      }
      link(from.lane[passed - 1] ?? from, to);
    }
  }
  return { layers: layers.filter(Boolean), edges };
}

/** Where the neighbours on one side would have the item, or else those on the other. */
function wantedX(item, side, otherSide) {
  const neighbours = item[side].length > 0 ? item[side] : item[otherSide];
  const pull = neighbours.reduce((sum, other) => sum + other.pull, 0);
  return pull > 0 ? neighbours.reduce((sum, other) => sum + other.pull * other.x, 0) / pull : item.x;
}

/** Puts each item as near to where it is wanted as it can be, by pooling those that would overlap into blocks. */
function place(layer) {
  const blocks = [];
  let offset = 0;
  layer.forEach((item, i) => {
    item.offset = offset + item.width / 2;
    offset += item.width + NODE_GAP;
    const block = { start: i, end: i + 1, pull: item.pull, x: item.wanted - item.offset };
    while (blocks.length > 0 && blocks.at(-1).x > block.x) {
      const left = blocks.pop();
      block.x = (left.x * left.pull + block.x * block.pull) / (left.pull + block.pull);
      block.pull += left.pull;
      block.start = left.start;
    }
    blocks.push(block);
  });
  for (const { start, end, x } of blocks) {
    layer.slice(start, end).forEach((item) => (item.x = x + item.offset));
  }
}

function sweep(layers, side, otherSide) {
  for (const layer of layers) {
    layer.forEach((item) => (item.wanted = wantedX(item, side, otherSide)));
    layer.sort((a, b) => Math.round(a.wanted - b.wanted));
    place(layer);
  }
}

function pathOf({ from, to, passed, isFar }) {
  let [x, y] = [from.x, from.y + NODE_HEIGHT];
  let path = `M${x} ${y}`;
  if (isFar) {
    return `${path}C${x + SWING} ${y} ${to.x + SWING} ${to.y} ${to.x} ${to.y}`;
  }
  for (const next of [...from.lane.slice(0, passed), to]) {
    const middle = (y + next.y) / 2;
    path += `C${x} ${middle} ${next.x} ${middle} ${next.x} ${next.y}`;
    [x, y] = [next.x, next.y + NODE_HEIGHT];
    path += next === to ? "" : `V${y}`;
  }
  return path;
}

/**
 * Each node has a `width`, `isInput`, and its `sources`, which stand before it in `nodes`.
 * Gives each the `x` of its centre and the `y` of its top, and returns the size of the drawing and its edges.
 */
function layOut(nodes) {
  assignLayers(nodes);
  const { layers, edges } = route(nodes);
  const items = layers.flat();
  items.forEach((item) => (item.x = 0));
  sweep(layers, "above", "below");
  for (let i = 0; i < SWEEPS; ++i) {
    sweep([...layers].reverse(), "below", "above");
    sweep(layers, "above", "below");
  }
  const left = items.reduce((least, item) => Math.min(least, item.x - item.width / 2), Infinity);
  layers.forEach((layer, row) => {
    for (const item of layer) {
      item.x = Math.round(item.x - left + MARGIN);
      item.y = row * LAYER_HEIGHT + MARGIN;
    }
  });
  const right = items.reduce((most, item) => Math.max(most, item.x + item.width / 2), 0);
  return {
    width: right + MARGIN + (edges.some((edge) => edge.isFar) ? SWING : 0),
    height: items.reduce((most, item) => Math.max(most, item.y + NODE_HEIGHT), 0) + MARGIN,
    edges: edges.map((edge) => ({ ...edge, path: pathOf(edge) })),
  };
}
