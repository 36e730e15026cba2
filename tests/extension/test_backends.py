"""Backends from outside. Expected values are worked by hand."""

import numpy as np
import pytest

import litho
from harness import Graph, Model, Spec, custom_op, model_input, op
from harness.extensions import prepared, run, same_shape

pytestmark = pytest.mark.filterwarnings("error")

FUNCTIONS = {
    "ADD": np.add,
    "MUL": np.multiply,
    "FLOOR_MOD": np.mod,
    "RESHAPE": np.reshape,
    "Twice": lambda x: x + x,
}
FIRST = ["mine", "cpu", "reference"]


class Backend:
    """Runs `FUNCTIONS`, and records the partitions that it builds and runs, as the indices of their operators."""

    def __init__(self, name="mine", fails_on=(), **fields):
        self.fails_on, self.built, self.ran = fails_on, [], []
        litho.register_backend(name, **{"refusal": self.refusal, "build": self.build, **fields})

    def refusal(self, operator):
        return None if operator.name in FUNCTIONS else "not one of mine"

    def build(self, partition):
        if any(node.op.name in self.fails_on for node in partition.nodes):
            raise MemoryError("the device is full")
        self.built.append(partition)

        def kernel(*inputs):
            self.ran.append([node.index for node in partition.nodes])
            values = {place: tensor.data for place, tensor in enumerate(partition.tensors)}
            values.update(zip(partition.inputs, inputs, strict=True))
            for node in partition.nodes:
                values[node.outputs[0]] = FUNCTIONS[node.op.name](*map(values.get, node.inputs))
            return [values[place] for place in partition.outputs]

        return kernel


def pair():
    return model_input(np.float32([0, 0]), name="x")


def chain():
    """|x * x - 5| mod 3, where operator 2 is not the backend's."""
    x = pair()
    return op("FLOOR_MOD", op("ABS", op("ADD", op("MUL", x, x), np.float32([-5]))), np.float32([3]))


def twice():
    return op("ABS", custom_op("Twice", pair(), out=Spec("float32", shape=[2])))


def test_consecutive_operators_are_one_partition_with_only_its_borders():
    backend = Backend()
    assert run(prepared(chain(), [3], backends=FIRST), [1, 0, 3]) == [[1, 2, 1]]
    assert backend.ran == [[0, 1], [3]]
    partition = backend.built[0]
    assert [(node.inputs, node.outputs) for node in partition.nodes] == [((0, 0), (1,)), ((1, 2), (3,))]
    assert (partition.inputs, partition.outputs, partition.tensors[0].name) == ((0,), (3,), "x")
    assert [tensor.shape for tensor in partition.tensors] == [(3,), (3,), (1,), (3,)]


def test_an_inner_tensor_that_is_read_elsewhere_is_a_border_and_a_reshape_splits_nothing():
    backend = Backend()
    x = pair()
    square = op("MUL", x, x)
    outputs = [op("RESHAPE", op("ADD", square, x), [2, 1]), op("NEG", square)]
    assert run(prepared(outputs, backends=FIRST), [2, 3]) == [[[6], [12]], [-4, -9]]
    assert backend.ran == [[0, 1, 2]]
    assert len(backend.built[0].outputs) == 2


@pytest.mark.parametrize(
    ("backends", "ran"), [(["cpu", "mine", "reference"], [[3]]), (["reference", "mine"], []), (["cpu", *FIRST], [[3]])]
)
def test_the_order_of_the_list_decides(backends, ran):
    backend = Backend()
    assert run(prepared(chain(), backends=backends), [1, 0]) == [[1, 2]]
    assert backend.ran == ran


def test_inside_a_branch():
    backend = Backend()
    a, b = pair(), pair()
    branches = {"then_subgraph_index": Graph(op("MUL", a, a)), "else_subgraph_index": Graph(op("NEG", b))}
    interpreter = prepared(op("IF", model_input(np.array(True)), pair(), out="float32", **branches), backends=FIRST)
    assert [run(interpreter, taken, [2, 3]) for taken in (True, False)] == [[[4, 9]], [[-2, -3]]]
    assert backend.ran == [[0]]


def test_constants_and_shapes_that_depend_on_data_stay_with_litho():
    backend = Backend()
    distinct, _ = op("UNIQUE", pair(), out=["float32", "int32"], idx_out_type="int32")
    result = op("MUL", distinct, op("ADD", np.float32([1]), np.float32([2])))
    assert run(prepared(result, backends=FIRST), [2, 2]) == [[6]]
    assert backend.built == []


@pytest.mark.parametrize("backends", [FIRST, ["cpu", "reference", "mine"]])
def test_an_operator_that_litho_lacks(backends):
    Backend()
    assert run(prepared(twice(), backends=backends), [1, -2]) == [[2, 4]]
    with pytest.raises(litho.UnsupportedError, match="mine: it has no shape function"):
        prepared(twice(), [3], backends=backends)
    Backend(shapes=same_shape)
    assert run(prepared(twice(), [3], backends=backends), [1, -2, 3]) == [[2, 4, 6]]


def test_what_nobody_takes_is_listed_with_the_reason():
    Backend()
    with pytest.raises(litho.UnsupportedError, match=r"1 operator is.*\n  ABS \(operator 2\): mine: not one of mine$"):
        prepared(chain(), backends=["mine"])


def test_a_partition_that_fails_to_build_goes_to_the_next_with_one_warning():
    first, second = Backend(fails_on=["MUL"]), Backend("other")
    with pytest.warns(RuntimeWarning, match=r'"mine" failed to build operator 0 \(MUL.* and 1 more.*is full') as caught:
        interpreter = prepared(chain(), backends=["mine", "other", "cpu"])
    assert [warning.filename.endswith("extensions.py") for warning in caught] == [True]
    assert run(interpreter, [1, 0]) == [[1, 2]]
    assert (first.ran, second.ran) == ([[3]], [[0, 1]])


@pytest.mark.parametrize("fields", [{"fails_on": FUNCTIONS}, {"build": lambda _: None}])
def test_like_failures_are_one_warning_or_an_error_if_no_backend_is_left(fields):
    Backend(**fields)
    with pytest.warns(RuntimeWarning, match="and 2 more") as caught:
        assert run(prepared(chain(), backends=FIRST), [1, 0]) == [[1, 2]]
    assert len(caught) == 1
    with pytest.raises(RuntimeWarning):
        prepared(chain(), backends=FIRST)
    with pytest.raises(litho.UnsupportedError, match="mine: it failed to build: its build function"):
        prepared(twice(), backends=FIRST)


def test_an_unavailable_backend_is_passed_over_with_one_warning():
    backend = Backend(unavailable="no driver")
    with pytest.warns(RuntimeWarning, match='"mine" is unavailable: no driver') as caught:
        assert run(prepared(chain(), [1], backends=["mine", *FIRST]), [0]) == [[2]]
    assert (len(caught), backend.built) == (1, [])
    with pytest.raises(ValueError, match="no driver"):
        prepared(chain(), backends=["mine"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"refusal": lambda _: 1 // 0}, "ZeroDivisionError"),
        ({"refusal": lambda _: True}, "must give a reason, or None to claim, not True"),
        ({"build": lambda _: lambda x: 1 // 0}, "ZeroDivisionError"),
        ({"build": lambda _: lambda x: x[:1]}, r"must be float32\[2\]"),
    ],
)
def test_a_faulty_backend_is_an_error_that_names_the_operator(fields, message):
    Backend(**fields)
    with pytest.raises(RuntimeError, match=r'operator 0 \(MUL.*the backend "mine".*' + message):
        run(prepared(chain(), backends=FIRST), [1, 2])


def test_the_list_of_backends():
    Backend(description="old")
    Backend(description="new", unavailable="no driver", capabilities=litho.Capabilities(fp16=True))
    *own, mine = litho.backends()
    assert mine == litho.BackendInfo("mine", "new", "no driver", litho.Capabilities(fp16=True))
    assert {"cpu", "reference"} <= {info.name for info in own if info.description and not info.unavailable}
    assert "mine" not in [info.name for info in own]


@pytest.mark.parametrize("name", ["cpu", "", "a,b", "npu.toml"])
def test_a_name_that_cannot_be_had(name):
    with pytest.raises(ValueError, match=f'"{name}"'):
        Backend(name)


def test_an_interpreter_keeps_a_backend_that_is_unregistered():
    backend = Backend()
    interpreter = litho.Interpreter(model_content=bytes(Model(chain())), backends=FIRST)
    litho.unregister_backend("mine")
    interpreter.allocate_tensors()
    assert (run(interpreter, [1, 0]), backend.ran) == ([[1, 2]], [[0, 1], [3]])
    with pytest.raises(ValueError, match="no backend named"):
        prepared(chain(), backends=FIRST)


def test_as_a_target():
    backend = Backend()
    report = litho.check(bytes(Model(chain())), "mine")
    assert [entry.verdict for entry in report.operators] == ["yes", "yes", "no", "yes"]
    assert "not one of mine" in report.operators[2].findings[0].reason
    assert (report.partitions, backend.built) == (2, [])
    x = litho.Tensor("float32", [2])
    target = litho.Target("mine")
    assert target.supports(litho.Operator("Twice", x, x, is_custom=True)).verdict == "yes"
    assert target.supports(litho.Operator("ABS", x, x)).verdict == "no"
