"""Custom operators. Expected values are worked by hand."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

import litho
from harness import Model, Quant, Spec, constant, custom_op, model_input, op
from harness.extensions import prepared, run, same_shape

PAIR = Spec("float32", shape=[2])


def mine(*more, out=PAIR, **fields):
    return custom_op("Mine", model_input(np.float32([1, 2])), *more, out=out, **fields)


def kernel(function, shapes=same_shape):
    return lambda _: litho.CustomOp(shapes=shapes, kernel=function)


def expansion(name, **options):
    def parse(operator):
        builder = litho.GraphBuilder()
        return builder.build(builder.add(name, *map(builder.add_tensor, operator.inputs), **options))

    return parse


def raising(error):
    def function(*_):
        raise error

    return function


def test_a_parser_sees_real_shapes_folded_constants_and_options(parser):
    seen = []
    parser(lambda operator: seen.append(operator) or kernel(lambda x, absent, y: x * y if absent is None else x)(None))
    options = bytes(flexbuffers.Dumps({"gain": 3, "mode": "fast"}))
    interpreter = prepared(mine(None, op("NEG", np.float32([4])), custom_options=options), [3])
    assert run(interpreter, [1, 2, 3]) == [[-4, -8, -12]]
    x, absent, y = seen[0].inputs
    assert (x.shape, x.is_constant, absent, y.is_constant, y.data.tolist()) == ((3,), False, None, True, [-4])
    assert (seen[0].options, seen[0].custom_options) == ({"gain": 3, "mode": "fast"}, options)


@pytest.mark.parametrize("backends", [["cpu"], ["reference"]])
@pytest.mark.parametrize("meaning", [expansion("SUB"), kernel(np.subtract)])
def test_either_meaning_runs_among_other_operators_at_any_shape(parser, meaning, backends):
    parser(meaning)
    interpreter = prepared(op("ABS", mine(np.float32([2]))), [2, 2], backends=backends)
    assert run(interpreter, [[0, 1], [2, 5]]) == [[[2, 1], [0, 3]]]


def test_a_quantised_expansion(parser):
    def parse(operator):
        builder = litho.GraphBuilder()
        x = builder.add_tensor(operator.inputs[0])
        return builder.build(builder.add("ADD", x, x, out=operator.outputs[0]))

    parser(parse)
    x = model_input(np.int8([0, 0]), Quant(0.5, 1))
    assert run(prepared(custom_op("Mine", x, out=Spec("int8", Quant(0.25, -2), shape=[2]))), [2, -3]) == [[2, -18]]


@pytest.mark.parametrize("meaning", [expansion("NEG"), kernel(np.negative)])
def test_an_input_whose_shape_depends_on_data(parser, meaning):
    parser(meaning)
    distinct, _ = op("UNIQUE", model_input(np.zeros(4, "float32")), out=["float32", "int32"], idx_out_type="int32")
    interpreter = prepared(custom_op("Mine", distinct, out=PAIR))
    assert run(interpreter, [1, 1, 2, 3]) == [[-1, -2, -3]]
    assert run(interpreter, [5, 5, 5, 5]) == [[-5]]


def test_an_output_whose_shape_depends_on_data(parser):
    def shapes(operator):
        data = operator.inputs[0].data
        return [[-1 if data is None else np.count_nonzero(data)]]

    parser(kernel(lambda x: x[x != 0], shapes))
    interpreter = prepared(op("NEG", mine()))
    assert [run(interpreter, x) for x in ([0, 3], [1, 2], [0, 0])] == [[[-3]], [[-1, -2]], [[]]]


def test_strings_in_and_several_outputs(parser):
    parser(kernel(lambda x: (np.int32([len(s) for s in x]), np.bool_(x[0] == b"a")), lambda _: [[2], []]))
    outputs = custom_op("Mine", model_input(np.array([b"", b""])), out=[Spec("int32"), Spec("bool")])
    assert run(prepared(outputs), [b"a", b"bcd"]) == [[1, 3], True]


def test_each_interpreter_has_its_own_kernel_which_is_never_folded(parser):
    def parse(_):
        total = np.zeros(2, "float32")
        return litho.CustomOp(shapes=same_shape, kernel=lambda x: np.add(total, x, out=total))

    parser(parse)
    first, second = (prepared(custom_op("Mine", constant(np.float32([1, 2])), out=PAIR)) for _ in range(2))
    assert [run(first), run(first), run(second)] == [[[1, 2]], [[2, 4]], [[1, 2]]]


def test_what_a_kernel_keeps_outlives_the_interpreter(parser):
    kept = []
    parser(kernel(lambda x: kept.append(x) or x))
    interpreter = prepared(mine())
    run(interpreter, [1, 2])
    run(interpreter, [3, 4])
    del interpreter
    assert [x.tolist() for x in kept] == [[1, 2], [3, 4]]


def test_registering_looking_up_and_replacing(parser):
    waiting = litho.Interpreter(model_content=bytes(Model(mine())))
    with pytest.raises(litho.UnsupportedError, match="register_op_parser"):
        waiting.allocate_tensors()
    assert litho.get_op_parser("Mine") is None
    first = kernel(np.negative)
    assert parser(first) is first
    assert litho.get_op_parser("Mine") is first
    waiting.allocate_tensors()
    parser(kernel(np.square))
    assert (run(waiting, [2, 3]), run(prepared(mine()), [2, 3])) == ([[-2, -3]], [[4, 9]])
    litho.unregister_op_parser("Mine")
    assert litho.get_op_parser("Mine") is None
    with pytest.raises(TypeError, match="name must be a str"):
        litho.register_op_parser(first)


def test_a_parser_replaces_lithos_own_but_not_in_its_expansion(parser):
    def parse(operator):
        builder = litho.GraphBuilder()
        return builder.build(builder.add("NEG", builder.add("ABS", builder.add_tensor(operator.inputs[0]))))

    parser(parse, "ABS")
    assert run(prepared(op("ABS", model_input(np.float32([0, 0])))), [1, -2]) == [[-1, -2]]


def test_an_expansion_into_itself_ends(parser):
    parser(expansion("Mine", is_custom=True, out=litho.Tensor("float32", [2])))
    with pytest.raises(litho.UnsupportedError, match='custom "Mine"'):
        prepared(mine())


def test_a_parser_may_refuse(parser):
    parser(raising(litho.UnsupportedError("only int8")))
    with pytest.raises(litho.UnsupportedError, match=r'custom "Mine" \(operator 0\): its parser: only int8'):
        prepared(mine())


def identity(*tensors):
    def parse(_):
        builder = litho.GraphBuilder()
        return builder.build(*map(builder.add_tensor, tensors))

    return parse


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        (raising(KeyError("gain")), r"its parser: KeyError: 'gain' \(test_parsers.py, line \d+\)"),
        (raising(ValueError("a\n\x1b\udc80")), r"a\\n\\x1b"),
        (lambda _: None, "must give a litho.Model or a litho.CustomOp, not None"),
        (lambda _: litho.CustomOp(shapes=[[2]], kernel=abs), "`shapes` must be a function"),
        (identity(litho.Tensor("int32", [2])), "output 0 is int32, and the operator's is float32"),
        (identity(litho.Tensor("float32", [3])), r"input 0 has the shape \[3\], and the operator's has \[2\]"),
        (identity(litho.Tensor(data=[1.0])), "it has 0 inputs, and the operator has 1"),
        (identity(*[litho.Tensor("float32", [2])] * 2), "it has 2 outputs, and the operator has 1"),
        (kernel(abs, raising(OSError("no"))), "its shape function: OSError: no"),
        (kernel(abs, lambda _: []), "gave 0 shapes for 1 outputs"),
        (kernel(abs, lambda _: (2,)), "a list with a shape for each output"),
        (kernel(abs, lambda _: [[2.5]]), "must be integers"),
        (kernel(abs, lambda _: [[-2]]), r"\[-2\] has a negative size"),
        (kernel(abs, lambda _: [[-1]]), "negative size"),
        (kernel(abs, lambda _: [[2**40]]), "for output 0.*1099511627776"),
        (kernel(abs, lambda _: [[1] * 17]), "its shape function, for output 0"),
        (kernel(lambda x: 1 // 0), "its kernel: ZeroDivisionError"),
        (kernel(lambda x: None), "result 0 is a NoneType"),
        (kernel(lambda x: (x, x)), "it gave 2 results for 1 outputs"),
        (kernel(lambda x: x[:1]), r"result 0 is float32\[1\], and must be float32\[2\]"),
        (kernel(lambda x: x.astype("int32")), r"result 0 is int32\[2\], and must be float32\[2\]"),
    ],
)
def test_a_faulty_extension_is_an_error_that_names_the_operator(parser, meaning, message):
    parser(meaning)
    with pytest.raises(RuntimeError, match=r'operator 0 \(custom "Mine".*' + message) as caught:
        run(prepared(mine()), [1, 2])
    assert not isinstance(caught.value, litho.UnsupportedError)


def test_ctrl_c_passes_through_and_the_interpreter_goes_on(parser):
    interpreter = litho.Interpreter(model_content=bytes(Model(mine())))
    parser(raising(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        interpreter.allocate_tensors()
    parser(kernel(lambda x: -x if x[0] else raising(KeyboardInterrupt())()))
    interpreter.allocate_tensors()
    with pytest.raises(KeyboardInterrupt):
        run(interpreter, [0, 0])
    assert run(interpreter, [1, 2]) == [[-1, -2]]
