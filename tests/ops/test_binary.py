import math

import numpy as np
import pytest

from harness import (
    EIGHT_BIT,
    INTEGERS,
    NETWORK_TYPES,
    Model,
    Quant,
    Spec,
    assert_same,
    check,
    check_by_hand,
    for_dtypes,
    for_operators,
    model_input,
    op,
    property_test,
    run_litho,
)

ALL_TYPES = (*NETWORK_TYPES, *INTEGERS)


def draw_operands(draw, dtype, max_rank=6, quant=None):
    """Two that broadcast. Either may be a constant, but not both."""
    first, second = draw.broadcast_shapes(max_rank=max_rank)
    operands = [draw.input(dtype, first, quant), draw.operand(dtype, second, quant)]
    return operands[::-1] if draw.flag() else operands


def avoid_zero(divisor):
    zero = divisor.quant.zero_point if divisor.quant else 0
    divisor.value[divisor.value == zero] = zero + 1 if zero < 100 else zero - 1


@for_operators(ADD=ALL_TYPES, SUB=ALL_TYPES, MUL=ALL_TYPES)
@property_test(2)
def test_arithmetic(draw, name, dtype):
    y = op(name, *draw_operands(draw, dtype), out=draw.spec(dtype, 6), fused_activation_function=draw.activation())
    check(y, cpu_alone=dtype in NETWORK_TYPES)


@for_operators(ADD=EIGHT_BIT, SUB=EIGHT_BIT, MUL=EIGHT_BIT, SQUARED_DIFFERENCE=["int8"], PRELU=EIGHT_BIT)
@property_test(0.5)
def test_every_pair_of_8_bit_values(draw, name, dtype):
    values = np.arange(256).astype(dtype)
    x, y = (model_input(grid, draw.quant(dtype)) for grid in np.meshgrid(values, values))
    check(op(name, x, y, out=draw.spec(dtype, 6)), runs=[{}])


@for_operators(DIV=[*NETWORK_TYPES, "int32"])
@property_test()
def test_div(draw, name, dtype):
    x, y = draw_operands(draw, dtype, max_rank=5)
    avoid_zero(y)
    out = draw.spec(dtype, 8)
    if out.quant:  # For a small dividend LiteRT shifts by more than 31 bits, which has no defined result.
        _, shift = math.frexp(x.quant.scale / (y.quant.scale * out.quant.scale))
        small = np.abs(x.value.astype(int) - x.quant.zero_point) <= 2.0 ** (7 - shift)
        x.value[small] = np.array(x.quant.zero_point ^ 128).astype(dtype)
    quotient = op(name, x, y, out=out, fused_activation_function=draw.activation())
    check(quotient, cpu_alone=dtype == "float32")


def test_small_quantised_dividends_by_hand():
    x, y = (model_input(values, Quant(1.0), dtype="int8") for values in ([0, 0, 1, -1, 3], [127, -100, 127, 127, 4]))
    content = bytes(Model(op("DIV", x, y, out=Spec("int8", Quant(0.25, 5)))))
    assert_same(run_litho(content, [[x.value, y.value]])[0][0], np.int8([5, 5, 5, 5, 8]))


@for_operators(FLOOR_DIV=["float32", "int8", "int32"], FLOOR_MOD=["float32", "int8", *INTEGERS])
@property_test()
def test_floor_division(draw, name, dtype):
    x, y = draw_operands(draw, dtype, max_rank=4)
    x.quant = y.quant = None
    x.value[x.value == -128] = 0  # Divided by -1, it has no result in int8.
    avoid_zero(y)
    check(op(name, x, y))


@for_operators(MAXIMUM=ALL_TYPES, MINIMUM=ALL_TYPES)
@property_test()
def test_extremes(draw, name, dtype):
    operands = draw_operands(draw, dtype, max_rank=5, quant=draw.quant(dtype))
    check(op(name, *operands), tolerance=0, cpu_alone=dtype == "float32")


@for_operators(SQUARED_DIFFERENCE=["float32", "int8", "int32"])
@property_test()
def test_squared_difference(draw, name, dtype):
    check(op(name, *draw_operands(draw, dtype), out=draw.spec(dtype, 16)), cpu_alone=dtype == "float32")


@for_operators(PRELU=NETWORK_TYPES)
@property_test(2)
def test_prelu(draw, name, dtype):
    x = draw.input(dtype, draw.shape(min_rank=1, max_rank=4))
    slope = draw.operand(dtype, draw.broadcast_from(x.shape), draw.quant(dtype, 1))
    check(op(name, x, slope, out=draw.spec(dtype)), cpu_alone=slope.role == "constant")


@for_operators(POW=["float32", "int32"])
@property_test()
def test_pow(draw, name, dtype):
    first, second = draw.broadcast_shapes(max_rank=4)
    if dtype == "int32" or draw.flag():
        base = draw.input(dtype, first, low=-6, high=6)
        exponent = draw.parameter(draw.values("int32", second, 0, 7).astype(dtype))
    else:
        base, exponent = draw.input(dtype, first, low=0.01, high=4), draw.operand(dtype, second)
    check(op(name, base, exponent), cpu_alone=dtype == "float32")


@for_operators(ATAN2=["float32"])
@property_test()
def test_atan2(draw, name, dtype):
    shape = draw.shape()
    check(op(name, draw.input(dtype, shape), draw.operand(dtype, shape)))


@for_operators(
    EQUAL=[*ALL_TYPES, "bool"],
    NOT_EQUAL=[*ALL_TYPES, "bool"],
    LESS=ALL_TYPES,
    LESS_EQUAL=ALL_TYPES,
    GREATER=ALL_TYPES,
    GREATER_EQUAL=ALL_TYPES,
)
@property_test(0.7)
def test_comparison(draw, name, dtype):
    x, y = draw_operands(draw, dtype, max_rank=4, quant=draw.quant(dtype) if draw.flag() else None)
    for operand in (x, y):  # Few distinct values, so that some are equal.
        operand.value[...] = operand.value // {"float32": 1, "bool": True}.get(dtype, 32)
    check(op(name, x, y, out="bool"), cpu_alone=dtype in {"float32", *INTEGERS})


@for_operators(LOGICAL_AND=["bool"], LOGICAL_OR=["bool"])
@property_test()
def test_logic(draw, name, dtype):
    check(op(name, *draw_operands(draw, dtype, max_rank=4)))


@pytest.mark.operators("SELECT_V2")
@for_dtypes(*ALL_TYPES, "bool")
@property_test()
def test_select_v2(draw, dtype):
    first, second, third = draw.broadcast_shapes(3, max_rank=5)
    quant = draw.quant(dtype)
    x, y = draw.input(dtype, second, quant), draw.operand(dtype, third, quant)
    check(op("SELECT_V2", draw.operand("bool", first), x, y, out=x), tolerance=0, cpu_alone=True)


@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL", "SQUARED_DIFFERENCE"])
@for_dtypes("float32", "int8")
@property_test(0.3)
def test_an_operand_used_twice(draw, name, dtype):
    x = draw.input(dtype, draw.shape())
    check([op(name, x, x, out=draw.spec(dtype, 8)), x])


@pytest.mark.parametrize("name", ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"])
def test_comparison_of_special_floats(name):
    values = np.float32([np.nan, -np.inf, -1, -0.0, 0, 1e-30, np.inf])
    check(op(name, model_input(values[:, np.newaxis]), model_input(values), out="bool"), cpu_alone=True)


@pytest.mark.parametrize("name", ["ADD", "MUL"])
@for_dtypes(*NETWORK_TYPES)
def test_operands_with_no_elements(name, dtype):
    quant = Quant(0.5, 1) if dtype in EIGHT_BIT else None
    check(op(name, model_input(np.zeros((2, 0, 3), dtype), quant), model_input(np.ones(3, dtype), quant)))


def test_an_output_scale_so_small_that_all_but_zero_saturates():
    x, y = model_input(np.int8([0, 1, -1, 127]), Quant(0.02)), model_input(np.int8([5, 1, 1, -128]), Quant(0.004))
    check_by_hand(op("MUL", x, y, out=Spec("int8", Quant(3e-35, 7))), np.int8([7, 127, -128, -128]))
