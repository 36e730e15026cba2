"""Each limit refuses what is past it, by name and in little memory, and takes what is just within it."""

import os
import subprocess
import sys

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

import litho
from harness import Graph, Model, Spec, constant, model_input, op, pack, run_litho
from harness.control_flow import branch, composite

needs_plain_allocator = pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan maps terabytes")
ONE = np.float32(1)


@pytest.fixture(autouse=True)
def usual_limits():
    former = litho.limits()
    yield
    litho.set_limits(former)


def run(content, *inputs):
    return run_litho(content, [list(inputs)])[0]


def negations(count):
    x = model_input(1.0)
    for _ in range(count):
        x = op("NEG", x)
    return Graph(x)


def nested(depth, calls=1):
    """A NEG that many subgraphs down."""
    graph = negations(1)
    for _ in range(depth - 1):
        x = model_input(1.0)
        for _ in range(calls):
            x = op("STABLEHLO_COMPOSITE", x, decomposition_subgraph_index=graph)
        graph = Graph(x)
    return graph


def filled(shape):
    return op("FILL", shape, model_input(1.0), out="float32")


def stored_once(table):
    """Makes every list that holds a table point at one copy of it."""
    write, offsets = table.Pack, []

    def pack_once(builder):
        if not offsets:
            offsets.append(write(builder))
        return offsets[0]

    table.Pack = pack_once
    return table


def test_the_usual_limits():
    limits = litho.limits()
    assert (limits.rank, limits.tensor_bytes, limits.operators, limits.subgraph_depth) == (16, 2**34, 10**6, 64)
    assert 0 < limits.memory_bytes <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


@pytest.mark.parametrize(
    ("name", "needed", "model", "expected"),
    [
        ("rank", 3, filled([1, 1, 1]), [[[1]]]),
        ("rank", 3, op("ADD", model_input(1.0), constant([[[2.0]]])), [[[3]]]),
        ("tensor_bytes", 4000, filled([1000]), [1] * 1000),
        ("operators", 5, negations(5), -1),
        ("operators", 2 + 4 + 4, nested(3, calls=2), 1),
        ("subgraph_depth", 3, nested(3), -1),
        ("subgraph_depth", 256, nested(256), -1),
    ],
)
def test_a_limit_can_be_set_to_just_what_a_model_needs(name, needed, model, expected):
    content = bytes(Model(model))
    litho.set_limits(**{name: needed - 1})
    with pytest.raises((ValueError, RuntimeError), match=f'the limit "{name}" is {needed - 1}$'):
        run(content, ONE)
    litho.set_limits(**{name: needed})
    assert run(content, ONE)[0].tolist() == expected


def test_a_size_that_arrives_at_run_time_is_limited():
    content = bytes(Model(op("FILL", model_input([1]), 1.0, out="float32")))
    litho.set_limits(tensor_bytes=400)
    assert run(content, np.int32([100]))[0].shape == (100,)
    with pytest.raises(RuntimeError, match=r'FILL.*float32\[101\].*404 bytes.*"tensor_bytes" is 400'):
        run(content, np.int32([101]))


def test_memory_counts_all_sessions_and_comes_back():
    content = bytes(Model(filled([2**28])))  # A GiB, of which no page is touched.
    first, second = (litho.Interpreter(model_content=content) for _ in range(2))
    litho.set_limits(memory_bytes=2 * 2**30)
    first.allocate_tensors()
    with pytest.raises(RuntimeError, match='the limit "memory_bytes" is 2147483648'):
        second.allocate_tensors()
    del first
    second.allocate_tensors()


@pytest.mark.parametrize(
    "changes", [{"rank": 17}, {"rank": 0}, {"operators": -1}, {"subgraph_depth": 257}, {"tensor_bytes": 2**64}]
)
def test_a_limit_out_of_range_changes_nothing(changes):
    before = litho.limits()
    with pytest.raises(ValueError, match=next(iter(changes))):
        litho.set_limits(memory_bytes=2**20, **changes)
    assert litho.limits() == before


def test_constants_past_the_budget_for_folding_are_made_by_the_run():
    sums = [op("SUM", op("FILL", [2**18], value, out="int32"), [0]) for value in range(70)]  # A MiB each.
    assert run(bytes(Model(op("PACK", *sums, values_count=70))))[0].tolist() == [value * 2**18 for value in range(70)]


def too_many_operators():
    tables = Model(negations(1)).tables()
    tables.subgraphs[0].operators = [stored_once(tables.subgraphs[0].operators[0])] * 1000
    tables.subgraphs = [stored_once(tables.subgraphs[0])] * 1001
    return pack(tables)


def one_long_name_for_many_tensors():
    tables = Model(negations(1)).tables()
    tables.subgraphs[0].tensors += [stored_once(schema.TensorT(name="n" * 100_000))] * 10_000
    return pack(tables)


def one_list_of_tensors_for_many_subgraphs():
    tables = Model(negations(1)).tables()
    tables.subgraphs[0].tensors += [stored_once(schema.TensorT())] * 1000
    tables.subgraphs = [stored_once(tables.subgraphs[0])] * 1000
    return pack(tables) + bytes(2**20)  # The verifier allows a table for each byte.


def many_axes():
    tables = Model(negations(1)).tables()
    tables.subgraphs[0].tensors[0].shape = np.ones(100_000, np.int32)
    return pack(tables)


def constants_that_grow():
    """Each is few enough times its operand to be folded, and the last is too large."""
    x = constant(np.ones((1, 1), np.float32))
    for repeats in [[1, 2**18], *[[8, 1]] * 5]:
        x = op("TILE", x, repeats)
    return bytes(Model(x))


def itself():
    result = composite(lambda x: x, model_input(1.0), out="float32")
    graph = result.producer.options["decomposition_subgraph_index"] = Graph(result)
    return bytes(Model(graph))


def branches_that_are_each_tried_twice():
    """The innermost is invalid, so each level imports the next again, for any sizes."""

    def level(depth, x):
        if depth == 0:
            return op("ADD", x, [1], out=x)
        inner = op("FILL", [2], op("SUM", x, [0]), out="float32")
        condition = op("LESS", op("SUM", x, [0]), 0.0, out="bool")
        return branch(condition, lambda x: x, lambda x: level(depth - 1, x), inner, out=Spec("float32"))

    return bytes(Model(level(40, model_input([1.0]))))


def in_256_mb(*command):
    limited = ["sh", "-c", 'ulimit -v 250000; ulimit -t 20; exec "$@"', "sh", *command]
    return subprocess.run(limited, capture_output=True, text=True, check=False)


@needs_plain_allocator
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (many_axes, '100000 axes, and the limit "rank" is 16'),
        (lambda: bytes(Model(filled([2**20, 2**20]))), "4398046511104 bytes"),
        (constants_that_grow, "is too large"),
        (lambda: bytes(Model([filled([2**31 - size]) for size in range(1, 400)])), '"memory_bytes"'),
        (too_many_operators, "truncated or damaged"),
        (lambda: too_many_operators() + bytes(2**21), '1001000 operators, and the limit "operators" is 1000000'),
        (lambda: bytes(Model(nested(60, calls=2))), '"operators" is 1000000'),
        (lambda: bytes(Model(nested(65))), '"subgraph_depth" is 64'),
        (itself, "subgraph 0 calls itself"),
        (branches_that_are_each_tried_twice, "do not settle"),
        (one_long_name_for_many_tensors, "repeats its parts"),
        (one_list_of_tensors_for_many_subgraphs, "repeats its parts"),
    ],
)
def test_a_refusal_comes_in_little_memory(make, message, litho_command, tmp_path):
    (tmp_path / "model.tflite").write_bytes(make())
    result = in_256_mb(litho_command, "bench", tmp_path / "model.tflite")
    assert result.returncode == 2
    assert message in result.stderr


def test_the_command_takes_limits(litho_command, tmp_path):
    path = Model(filled([1000, 1])).save(tmp_path / "model.tflite")
    np.savez_compressed(tmp_path / "large.npz", np.zeros(2000, np.float32))
    np.save(tmp_path / "x.npy", ONE)

    def error(*arguments):
        result = subprocess.run([litho_command, *arguments], capture_output=True, text=True, check=False)
        assert result.returncode == (2 if "error" in result.stderr else 0)
        return result.stderr

    running = ["run", path, tmp_path / "x.npy"]
    assert "error" not in error(*running, "--limit", "tensor_bytes=4K", "--limit", "memory_bytes=1G")
    assert '"tensor_bytes" is 3072' in error(*running, "--limit", "tensor_bytes=3K", "--limit", "rank=2")
    assert '"tensor_bytes" is 4096' in error("run", path, tmp_path / "large.npz", "--limit", "tensor_bytes=4K")
    assert '"rank" is 1' in error("compile", "--limit", "rank=1", path, "-o", tmp_path / "out")
    assert "must be from 1 to 16" in error("check", path, "--limit", "rank=17")
    assert "is not one of rank, " in error("inspect", path, "--limit", "ranks=2")
    assert "NAME=VALUE" in error("inspect", path, "--limit", "rank")


@needs_plain_allocator
def test_the_command_reports_a_failed_allocation(litho_command, tmp_path):
    result = in_256_mb(litho_command, "bench", Model(filled([2**27])).save(tmp_path / "model.tflite"))
    assert result.returncode == 2
    assert "not enough memory" in result.stderr


@needs_plain_allocator
def test_python_raises_on_a_failed_allocation_and_goes_on(tmp_path):
    script = """if True:
        import resource, sys
        import numpy as np
        import litho

        model = litho.load(sys.argv[1], num_threads=64)  # There is no room for all their stacks either.
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**26, -1))
        try:
            model(np.int32([2**27]))
        except MemoryError:
            print(np.unique(model(np.int32([2**18]))))
    """
    path = Model(op("ABS", op("FILL", model_input([1]), -2.0, out="float32"))).save(tmp_path / "model.tflite")
    result = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=False)
    assert (result.stdout, result.stderr) == ("[2.]\n", "")
