"""A backend that adds and multiplies floats with NumPy, and leaves the rest to Litho."""

import numpy as np

import litho

FUNCTIONS = {"ADD": np.add, "MUL": np.multiply}


def refusal(op):
    if op.is_custom or op.name not in FUNCTIONS:
        return "it has only ADD and MUL"
    if op.outputs[0].dtype != "float32" or op.options["fused_activation_function"] != "NONE":
        return "it takes only float32, with no activation"
    return None


def build(partition):
    print("building", [node.op.name for node in partition.nodes])

    def kernel(*inputs):
        values = [tensor.data for tensor in partition.tensors]  # Those of the constants.
        for place, array in zip(partition.inputs, inputs, strict=True):
            values[place] = array
        for node in partition.nodes:
            values[node.outputs[0]] = FUNCTIONS[node.op.name](*(values[place] for place in node.inputs))
        return [values[place] for place in partition.outputs]

    return kernel


litho.register_backend("numpy", description="Adds and multiplies", refusal=refusal, build=build)

builder = litho.GraphBuilder()
x = builder.add_tensor(litho.Tensor("float32", [3]))
model = builder.build(builder.add("ABS", builder.add("ADD", builder.add("MUL", x, x), np.float32(-5))))

for entry in litho.check(model, "numpy").operators:
    print(entry.index, entry.verdict)

interpreter = litho.Interpreter(model_content=bytes(model), backends=["numpy", "cpu", "reference"])
interpreter.allocate_tensors()
interpreter.set_tensor(interpreter.get_input_details()[0]["index"], np.float32([1, 2, 3]))
interpreter.invoke()
print(interpreter.get_tensor(interpreter.get_output_details()[0]["index"]).tolist())
