"""Drives an interpreter through a list of calls. As a script, it does so for the oracles, on request."""

import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

MICRO_ARENA_BYTES = 1 << 24
RESOLVERS = {"reference": "BUILTIN_REF", "optimised": "BUILTIN_WITHOUT_DEFAULT_DELEGATES", "xnnpack": "AUTO"}


def drive(interpreter, calls):
    """The outputs of each call. A call is the inputs in order, or a signature's key and its inputs by name."""
    results = []
    for call in calls:
        if isinstance(call, tuple):
            key, inputs = call
            results.append(list(interpreter.get_signature_runner(key)(**inputs).values()))
            continue
        inputs = list(zip(interpreter.get_input_details(), call, strict=True))
        resized = [(detail["index"], value.shape) for detail, value in inputs if tuple(detail["shape"]) != value.shape]
        for index, shape in resized:
            interpreter.resize_tensor_input(index, shape)
        if resized or not results:
            interpreter.allocate_tensors()
        for detail, value in inputs:
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()
        results.append([_read(interpreter, detail) for detail in interpreter.get_output_details()])
    return results


def _read(interpreter, detail):
    try:
        return interpreter.get_tensor(detail["index"])
    except ValueError as error:
        if "Invalid tensor size" not in str(error):  # LiteRT cannot hand over some tensors that have no elements.
            raise
        return np.empty(detail["shape"], object if detail["dtype"] is np.bytes_ else detail["dtype"])


def _litert(content, kernels):
    from ai_edge_litert.interpreter import Interpreter, OpResolverType  # noqa: PLC0415

    return Interpreter(model_content=content, experimental_op_resolver_type=OpResolverType[RESOLVERS[kernels]])


def _run_vela(content, _calls):
    """In place of outputs: the operators that Vela does not move to an Ethos-U55, by their numbers in the format."""
    from ai_edge_litert import schema_py_generated as schema  # noqa: PLC0415
    from ethosu.vela import vela  # noqa: PLC0415

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        path.write_bytes(content)
        if vela.main([str(path), "--accelerator-config", "ethos-u55-128", "--output-dir", folder]):
            raise RuntimeError("the compilation failed")
        model = schema.ModelT.InitFromPackedBuf(path.with_stem("model_vela").read_bytes())
    codes = [model.operatorCodes[op.opcodeIndex] for subgraph in model.subgraphs for op in subgraph.operators]
    return [code.builtinCode for code in codes if code.customCode != b"ethos-u"]


def _run_micro(content, calls):
    """TFLite Micro trusts the shapes in the file, so LiteRT first works them out, unless all are stated."""
    from ai_edge_litert import schema_py_generated as schema  # noqa: PLC0415
    from flatbuffers import Builder  # noqa: PLC0415

    model, builder = schema.ModelT.InitFromPackedBuf(content), Builder()
    if not all(len(tensor.shape) for subgraph in model.subgraphs for tensor in subgraph.tensors):
        litert = _litert(content, "optimised")
        drive(litert, calls[:1])
        for number, subgraph in enumerate(model.subgraphs):
            for detail in litert.get_tensor_details(number):
                if detail["index"] < len(subgraph.tensors):  # The others are LiteRT's scratch.
                    subgraph.tensors[detail["index"]].shape = detail["shape"]
    builder.Finish(model.Pack(builder), b"TFL3")
    return _run_micro_as_stored(bytes(builder.Output()), calls)


def _run_micro_as_stored(content, calls):
    from ai_edge_litert import schema_py_generated as schema  # noqa: PLC0415
    from tflite_micro.python.tflite_micro import runtime  # noqa: PLC0415

    micro = runtime.Interpreter.from_bytes(content, arena_size=MICRO_ARENA_BYTES)
    outputs = range(schema.Model.GetRootAs(content).Subgraphs(0).OutputsLength())
    results = []
    for call in calls:
        for position, value in enumerate(call):
            micro.set_input(value, position)
        micro.invoke()
        results.append([micro.get_output(position).copy() for position in outputs])
    return results


RUNNERS = {"micro": _run_micro, "micro-as-stored": _run_micro_as_stored, "vela": _run_vela}


def _serve(connection):
    while True:
        try:
            oracle, content, calls = connection.recv()
        except EOFError:
            return
        try:
            run = RUNNERS.get(oracle)
            answer = run(content, calls) if run else drive(_litert(content, oracle), calls)
        except (RuntimeError, ValueError) as error:
            answer = str(error)
        connection.send(answer)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
