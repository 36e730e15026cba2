"""The generated header and source, as a C or C++ program meets them."""

import numpy as np
import pytest

import litho
from harness import Graph, Model, Quant, SeededDraw, Signature, Spec, model_input, op, run_oracle
from harness.generated_c import STRICT, build, check_compiled, run_program, write_files
from harness.layers import conv_2d, depthwise_conv_2d, fully_connected


def running_total(first=(10, 20)):
    """Adds its input to a variable, and gives the sum."""
    x = model_input(np.int32([1, 2]), name="x")
    handles = [op("VAR_HANDLE", out="resource", shared_name="total") for _ in range(2)]
    start = op("ASSIGN_VARIABLE", handles[0], list(first), out=[])
    once = op("CALL_ONCE", out=[], init_subgraph_index=Graph([], keep=[start]))
    total = op("ADD", op("READ_VARIABLE", handles[1], out=Spec("int32", shape=(2,))), x)
    return bytes(Model(Graph(total, keep=[once, op("ASSIGN_VARIABLE", handles[1], total, out=[])])))


def network():
    draw = SeededDraw(1)
    x = model_input(draw.values("int8", (1, 6, 5, 3)), Quant(0.015625, -3), name="picture")
    features = depthwise_conv_2d(draw, conv_2d(draw, x, channels=8))
    scores = fully_connected(draw, features)
    return Model(op("SOFTMAX", scores, out=Spec("int8", Quant(2**-8, -128), name="scores"), beta=1.0))


def test_the_header_describes_the_ports(tmp_path):
    x = model_input(np.zeros((2, 3), np.int8), Quant(0.1, -5), name="x")
    outputs = [op("DEQUANTIZE", x, out=Spec("float32", name="real")), op("REDUCE_MAX", x, [0, 1])]
    write_files(tmp_path, litho.compile(bytes(Model(outputs))))
    run_program(
        tmp_path,
        """
        int main(void) {
          static const int shape[MODEL_INPUT_0_RANK] = MODEL_INPUT_0_SHAPE;
          assert(MODEL_INPUT_COUNT == 1 && MODEL_OUTPUT_COUNT == 2 && shape[0] == 2 && shape[1] == 3);
          assert(MODEL_INPUT_0_SCALE == 0.1f && 1-MODEL_INPUT_0_ZERO_POINT == 6);
          assert(MODEL_OUTPUT_0_ELEMENTS == 6 && MODEL_OUTPUT_0_BYTES == 24 && MODEL_OUTPUT_1_RANK == 0);

          const litho_tensor_info *x = &model_inputs[0], *y = &model_outputs[0];
          assert(strcmp(x->name, "x") == 0 && x->type == LITHO_INT8 && x->scale == 0.1f && x->zero_point == -5);
          assert(strcmp(y->name, "real") == 0 && y->type == LITHO_FLOAT32 && y->scale == 0);
          assert(y->rank == 2 && y->shape[1] == 3 && y->bytes == 24);

          model_context context;
          assert(model_init(&context) == MODEL_OK);
          int8_t *input = model_input_0(&context);
          const float *output = model_output_0(&context);
          assert(input == model_input(&context, 0) && output == model_output(&context, 0));
          assert(model_input(&context, 1) == NULL && model_output(&context, 2) == NULL);
        }
        """,
    )


def test_the_numbers_that_no_release_may_change(tmp_path):
    write_files(tmp_path, litho.compile(running_total()))
    main = """
    int main(void) {
      assert(MODEL_OK == 0 && MODEL_BAD_ARGUMENT == 1 && MODEL_BAD_VALUE == 2 && MODEL_OPERATOR_FAILED == 3);
      assert(LITHO_FLOAT32 == 0 && LITHO_INT32 == 2 && LITHO_UINT8 == 3 && LITHO_INT64 == 4 && LITHO_BOOL == 6);
      assert(LITHO_INT16 == 7 && LITHO_INT8 == 9 && LITHO_FLOAT64 == 10 && LITHO_UINT64 == 12);
      assert(LITHO_UINT32 == 15 && LITHO_UINT16 == 16);
    }
    """
    run_program(tmp_path, main)


def test_a_signature_names_the_ports():
    x = model_input([1.0])
    y = op("NEG", x)
    model = Model(op("ABS", model_input([1])), {"negate": Signature(Graph(y), {"before": x}, {"after": y})})
    compiled = litho.compile(bytes(model), signature="negate")
    assert (compiled.subgraph, compiled.inputs[0].name, compiled.outputs[0].name) == (1, "before", "after")
    assert litho.compile(bytes(model), signature="negate", input_shapes={"before": [3]}).outputs[0].shape == (3,)


def test_a_port_has_its_quantisation_as_a_tensor_does():
    [scores] = litho.compile(bytes(network())).outputs
    assert (scores.dtype, scores.scale, scores.zero_point, scores.axis) == ("int8", 2**-8, -128, 0)
    [total] = litho.compile(running_total()).outputs
    assert (total.scale, total.zero_point) == (None, 0)


def test_state_lasts_until_a_reset_and_belongs_to_its_context(tmp_path):
    write_files(tmp_path, litho.compile(running_total()))
    main = """
    static int32_t add(model_context *context, int32_t x) {
      model_input_0(context)[0] = model_input_0(context)[1] = x;
      assert(model_run(context) == MODEL_OK);
      return model_output_0(context)[1];
    }
    int main(void) {
      static uint8_t scratch[MODEL_SCRATCH_BYTES] __attribute__((aligned(MODEL_ARENA_ALIGNMENT)));
      static uint8_t state[MODEL_STATE_BYTES] __attribute__((aligned(MODEL_ARENA_ALIGNMENT)));
      const model_arenas arenas = {.scratch = {scratch, sizeof scratch}, .state = {state, sizeof state}};
      model_context first, second;
      memset(state, 0x55, sizeof state);
      assert(model_init(&first) == MODEL_OK && model_init_with(&second, &arenas) == MODEL_OK);
      assert(add(&first, 1) == 21 && add(&second, 100) == 120 && add(&first, 2) == 23);
      assert(model_reset(&first) == MODEL_OK);
      assert(add(&first, 5) == 25 && add(&second, 100) == 220);
    }
    """
    run_program(tmp_path, main)


def test_misuse_gives_a_status(tmp_path):
    write_files(tmp_path, litho.compile(bytes(Model(op("GATHER", op("NEG", model_input([1.0])), model_input([0]))))))
    main = """
    int main(void) {
      static uint8_t memory[MODEL_SCRATCH_BYTES + 1] __attribute__((aligned(MODEL_ARENA_ALIGNMENT)));
      static model_context context;
      assert(model_run(&context) == MODEL_BAD_ARGUMENT && model_reset(&context) == MODEL_BAD_ARGUMENT);
      assert(model_input_0(&context) == NULL && model_run(NULL) == MODEL_BAD_ARGUMENT);

      const model_arenas good = {.scratch = {memory, MODEL_SCRATCH_BYTES}};
      const model_arenas small = {.scratch = {memory, MODEL_SCRATCH_BYTES - 1}};
      const model_arenas odd = {.scratch = {memory + 1, MODEL_SCRATCH_BYTES}};
      assert(model_init_with(NULL, &good) == MODEL_BAD_ARGUMENT && model_init_with(&context, &good) == MODEL_OK);
      assert(model_init_with(&context, NULL) == MODEL_BAD_ARGUMENT);
      assert(model_init_with(&context, &small) == MODEL_BAD_ARGUMENT);
      assert(model_init_with(&context, &odd) == MODEL_BAD_ARGUMENT && model_run(&context) == MODEL_BAD_ARGUMENT);

      assert(model_init_with(&context, &good) == MODEL_OK);
      *model_input_1(&context) = 1;
      assert(model_run(&context) == MODEL_BAD_VALUE && context.failed_layer == 1);
      *model_input_1(&context) = 0;
      assert(model_run(&context) == MODEL_OK && context.failed_layer == -1);
    }
    """
    run_program(tmp_path, main, flags=["-DMODEL_NO_STATIC_ARENAS"])


def test_two_models_take_turns_in_one_scratch(tmp_path):
    model = network()
    picture = model.main.inputs[0].value
    write_files(tmp_path, litho.compile(bytes(model), prefix="eye"), litho.compile(running_total(), prefix="sum"))
    main = """
    int main(void) {
      static uint8_t scratch[EYE_SCRATCH_BYTES] __attribute__((aligned(EYE_ARENA_ALIGNMENT)));
      static uint8_t state[SUM_STATE_BYTES] __attribute__((aligned(SUM_ARENA_ALIGNMENT)));
      eye_context eye;
      sum_context sum;
      assert(eye_init_with(&eye, &(eye_arenas){.scratch = {scratch, sizeof scratch}}) == EYE_OK);
      assert(sum_init_with(&sum, &(sum_arenas){{scratch, sizeof scratch}, {state, sizeof state}}) == SUM_OK);
      for (int turn = 1; turn <= 2; ++turn) {
        sum_input_0(&sum)[0] = sum_input_0(&sum)[1] = 7;
        assert(sum_run(&sum) == SUM_OK && sum_output_0(&sum)[0] == 10 + 7 * turn);
        assert(fread(eye_input_0(&eye), EYE_INPUT_0_BYTES, 1, stdin) == 1 && eye_run(&eye) == EYE_OK);
        fwrite(eye_output_0(&eye), EYE_OUTPUT_0_BYTES, 1, stdout);
      }
    }
    """
    flags = ["-DEYE_NO_STATIC_ARENAS", "-DSUM_NO_STATIC_ARENAS"]
    printed = run_program(tmp_path, main, prefixes=["eye", "sum"], flags=flags, stdin=2 * picture.tobytes())
    assert printed == 2 * run_oracle(bytes(model), [[picture]])[0][0].tobytes()


def test_the_callback_sees_each_layer_and_its_results(tmp_path):
    x = model_input(np.int32([3, 4]))
    write_files(tmp_path, litho.compile(bytes(Model(op("SUM", op("REVERSE_V2", x, [0]), [0])))))
    main = r"""
    static void show(void *user, const model_layer *layer, int finished) {
      fprintf(user, "%d %s %d", (int)layer->index, layer->name, (int)layer->op);
      for (size_t i = 0; finished && i < layer->result_count; ++i) {
        const model_result *result = &layer->results[i];
        fprintf(user, " t%d=%d/%d", (int)result->tensor, (int)*(const int32_t *)result->data, (int)result->bytes);
      }
      fputs("\n", user);
    }
    int main(void) {
      model_context context;
      model_init(&context);
      model_set_callback(&context, show, stdout);
      model_input_0(&context)[0] = 3;
      model_input_0(&context)[1] = 4;
      model_run(&context);
      model_set_callback(&context, NULL, NULL);
      model_set_callback(NULL, show, NULL);
      return model_run(&context);
    }
    """
    lines = run_program(tmp_path, main, flags=["-DMODEL_CALLBACKS"]).decode().splitlines()
    assert lines == ["0 REVERSE_V2 0", "0 REVERSE_V2 0 t2=4/8", "1 SUM 1", "1 SUM 1 t4=7/4"]


def test_kept_tensors_are_further_outputs():
    inner = op("NEG", model_input([1.0, 2.0]), out=Spec("float32", name="inner"))
    compiled = litho.compile(bytes(Model(op("EXP", inner))), keep_tensors=["inner", 0])
    assert [port.tensor for port in compiled.outputs] == [2, 1, 0]


def test_a_cpp_program_includes_and_links_it(tmp_path):
    write_files(tmp_path, litho.compile(running_total()))
    (tmp_path / "main.cc").write_text(
        '#include "model.h"\n#include "model.h"\n'
        "int main() { model_context c; return model_init(&c) + model_run(&c) + (model_inputs[0].rank != 1); }\n"
    )
    build("cc", *STRICT, "-c", "model.c", folder=tmp_path)
    build("c++", *STRICT[1:], "-std=c++11", "main.cc", "model.o", "-o", "program", folder=tmp_path)
    build(tmp_path / "program", folder=tmp_path)


def test_it_has_only_its_own_names_and_needs_no_heap(tmp_path):
    compiled = litho.compile(bytes(network()), prefix="net")
    write_files(tmp_path, compiled)
    build("cc", *STRICT, "-O2", "-fno-stack-protector", "-DNET_NO_STATIC_ARENAS", "-c", "net.c", folder=tmp_path)
    symbols = [line.split()[-2:] for line in build("nm", "net.o", folder=tmp_path).splitlines()]
    assert {name for kind, name in symbols if kind == "U"} <= {"memcpy", "memmove", "memset"}
    assert all(name.startswith("net_") for kind, name in symbols if kind.isupper() and kind != "U")
    assert not [name for kind, name in symbols if kind in "bB"]


def test_it_has_only_the_kernels_that_the_model_needs():
    kernels = litho.compile(bytes(Model(op("LOGISTIC", model_input([1.0]))))).files["model_kernels.h"]
    assert "logistic_f32" in kernels
    assert not any(word in kernels for word in ["gelu", "convolve", "softmax", "Multiplier"])


def test_the_same_model_gives_the_same_bytes():
    assert litho.compile(bytes(network())).files == litho.compile(bytes(network())).files


HOSTILE = [
    b"*/ #include <nothing.h> /*",
    b'"\\',
    b"??/\n#error\r\n",
    b"$model $LAYER $ports %s {}",
    b"\xff\xe2\x80\xae\1",
]


@pytest.mark.parametrize("name", [b" ".join(HOSTILE), HOSTILE[1], b"long" * 2000], ids=["all", "backslash", "long"])
def test_a_name_stays_text(tmp_path, name):
    x = model_input([1.0, 2.0], name=name)
    y = op("MUL", x, [3.0, 4.0], out=Spec("float32", name=name))
    y.producer.inputs[1].name = name
    compiled = litho.compile(bytes(Model(y)))
    write_files(tmp_path, compiled)
    assert all(text.isascii() for path, text in compiled.files.items() if path.endswith((".c", ".h")))
    main = "int main(void) { fputs(model_inputs[0].name, stdout); fputs(model_outputs[0].name, stdout); }"
    assert run_program(tmp_path, main, flags=["-DMODEL_CALLBACKS"]) == 2 * name[:4095]


ONE = model_input([1.0, 2.0])
ODD_MODELS = {
    "an input is the output": lambda: Graph(ONE),
    "an output twice": lambda: Graph([op("NEG", ONE)] * 2),
    "an unused input": lambda: Graph(op("NEG", ONE), [model_input([5]), ONE]),
    "no inputs": lambda: Graph(op("ADD", [1.0], [2.0])),
    "an empty output": lambda: Graph([op("SLICE", ONE, [0], [0]), op("NEG", ONE)]),
}


@pytest.mark.parametrize("graph", ODD_MODELS.values(), ids=ODD_MODELS)
def test_odd_ports(graph):
    check_compiled(Model(graph()))


def test_detection_in_a_batch_of_no_images(tmp_path):
    b = litho.GraphBuilder()
    inputs = [b.input("float32", shape) for shape in ([0, 3, 4], [0, 3, 2], [3, 4])]
    options = {"max_detections": 2, "max_classes_per_detection": 1, "num_classes": 1, "nms_iou_threshold": 0.5}
    options |= {f"{axis}_scale": 1.0 for axis in "yxhw"}
    results = b.add("TFLite_Detection_PostProcess", *inputs, is_custom=True, **options)
    write_files(tmp_path, litho.compile(bytes(b.build(*results))))
    run_program(tmp_path, "int main(void) { model_context c; return model_init(&c) || model_run(&c); }")


@pytest.mark.parametrize(
    ("prefix", "cause"),
    [*((bad, "start with a letter") for bad in ["", "9lives", "_x", "a-b", "../a"]), ("math", "standard header")],
)
def test_a_bad_prefix(prefix, cause):
    with pytest.raises(ValueError, match=cause):
        litho.compile(running_total(), prefix=prefix)
