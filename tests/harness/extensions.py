"""What the tests of extensions share."""

import numpy as np

import litho
from harness.writer import Model


def prepared(outputs, *shapes, **options):
    """An interpreter that is ready to run, with its first inputs resized to `shapes`."""
    model = outputs if isinstance(outputs, Model | bytes) else Model(outputs)
    interpreter = litho.Interpreter(model_content=bytes(model), **options)
    for details, shape in zip(interpreter.get_input_details(), shapes, strict=False):
        interpreter.resize_tensor_input(details["index"], shape)
    interpreter.allocate_tensors()
    return interpreter


def run(interpreter, *inputs):
    """The outputs, as lists."""
    for details, value in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], np.asarray(value, details["dtype"]))
    interpreter.invoke()
    return [interpreter.get_tensor(details["index"]).tolist() for details in interpreter.get_output_details()]


def same_shape(op):
    return [op.inputs[0].shape]
