"""Gives two custom operators their meaning: one as other operators, and one as code."""

import numpy as np

import litho


@litho.register_op_parser("Cube")
def parse_cube(op):
    builder = litho.GraphBuilder()
    x = builder.add_tensor(op.inputs[0])
    return builder.build(builder.add("MUL", x, builder.add("MUL", x, x)))


@litho.register_op_parser("Repeat")
def parse_repeat(op):
    times = op.options["times"]

    def shapes(sized):
        *outer, last = sized.inputs[0].shape
        return [(*outer, last * times)]

    return litho.CustomOp(shapes=shapes, kernel=lambda x: np.repeat(x, times, axis=-1))


def make_model():
    """In place of a file that has the two."""
    builder = litho.GraphBuilder()
    x = builder.add_tensor(litho.Tensor("float32", [3]))
    x = builder.add("Cube", x, is_custom=True, out=litho.Tensor("float32", [3]))
    return builder.build(builder.add("Repeat", x, is_custom=True, out=litho.Tensor("float32", [6]), times=2))


interpreter = litho.Interpreter(model_content=bytes(make_model()))
interpreter.allocate_tensors()
interpreter.set_tensor(interpreter.get_input_details()[0]["index"], np.float32([1, 2, 3]))
interpreter.invoke()
print(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]).tolist())
