"""The configuration file: banks, the tensors placed in them, and its mistakes."""

import re
from pathlib import Path

import numpy as np
import pytest

import litho
from harness import Graph, Model, Spec, constant, custom_op, model_input, op, variable
from harness.generated_c import build, check_compiled, run_program, write_files

SAMPLE = Path(__file__).with_name("format_1") / "board.toml"
RNG = np.random.default_rng(0)


def dense(x, name, units):
    weights = constant(RNG.integers(-2, 3, (units, x.shape[1])).astype(np.float32), name=f"{name}/weights")
    bias = np.zeros(units, np.float32)
    return op("FULLY_CONNECTED", x, weights, bias, out=Spec("float32", shape=(1, units), name=name))


# 32 bytes go in, become 2048 and then 16. The weights have 16384 and 8192, and the biases 2048 and 16.
WIDE = Model(dense(dense(model_input(np.ones((1, 8), np.float32), name="x"), "first", 512), "second", 4))


def bank(name, kind="ram", **keys):
    lines = [f"{key} = {value!r}" for key, value in {"name": name, "kind": kind, **keys}.items()]
    return "\n".join(["[[bank]]", *lines, ""])


def place(tensors, bank):
    return f"[[place]]\ntensors = {tensors!r}\nbank = {bank!r}\n"


@pytest.fixture
def saved(tmp_path):
    def save(*parts):
        path = tmp_path / "board.toml"
        path.write_text("\n".join(["format = 1", *parts]))
        return path

    return save


def banks_of(compiled, name):
    memory = compiled.memory
    return {memory.banks[block.bank].name for block in memory.blocks if block.name == name}


@pytest.mark.parametrize(("size", "capacity"), [(70000, 70000), ("64 KiB", 2**16), ("2mb", 2**21), ("1G", 2**30)])
def test_sizes_are_written_as_in_flags(saved, size, capacity):
    compiled = litho.compile(bytes(WIDE), configuration=saved(bank("sram", size=size)))
    assert compiled.memory.banks[0].capacity == capacity


def test_the_sample_of_format_1(tmp_path):
    x = model_input(np.float32([[1, 2, 3, 4]]), name="x")
    first = dense(x, "first", 8)
    second = dense(custom_op("Double", first, out=Spec("float32", shape=(1, 8))), "second", 2)
    compiled = litho.compile(bytes(Model(second)), configuration=SAMPLE)
    assert [(bank.name, bank.section, bank.is_writable, bank.capacity) for bank in compiled.memory.banks] == [
        ("tcm", ".tcm", True, 1024),
        ("sram", ".sram", True, 65536),
        ("flash", "", False, 1048576),
        ("external_flash", ".qspi", False, None),
    ]
    assert banks_of(compiled, "x") == {"sram"}
    assert banks_of(compiled, "first") == {"tcm"}
    assert banks_of(compiled, "first/weights") == {"flash", "tcm"}
    assert banks_of(compiled, "second/weights") == {"external_flash"}

    write_files(tmp_path, compiled)
    main = """
    int double_each(const litho_custom_call *call) {
      for (int i = 0; i < 8; ++i) {
        ((float *)call->outputs[0])[i] = 2 * ((const float *)call->inputs[0])[i];
      }
      return 0;
    }
    int main(void) {
      static const float x[] = {1, 2, 3, 4};
      model_context context;
      assert(model_init(&context) == MODEL_OK);
      memcpy(model_input_0(&context), x, sizeof x);
      assert(model_run(&context) == MODEL_OK);
      assert(memcmp(model_input_0(&context), x, sizeof x) == 0);
      fwrite(model_output_0(&context), 1, MODEL_OUTPUT_0_BYTES, stdout);
    }
    """
    weights = [layer.producer.inputs[1].value for layer in (first, second)]
    expected = 2 * x.value[0] @ weights[0].T @ weights[1].T
    assert np.frombuffer(run_program(tmp_path, main), np.float32).tolist() == expected.tolist()

    build("cc", "-O0", "-c", "model.c", folder=tmp_path)
    sections = dict(re.findall(r"^(\.\w+) +(\d+)", build("size", "-A", "model.o", folder=tmp_path), re.MULTILINE))
    for each in compiled.memory.banks:
        assert not each.section or int(sections[each.section]) == each.used_bytes


def test_each_tensor_goes_to_the_fastest_bank_with_room(saved):
    compiled = check_compiled(WIDE, configuration=saved(bank("tcm", size=64), bank("sram")))
    assert [banks_of(compiled, name) for name in ("x", "first", "second")] == [{"tcm"}, {"sram"}, {"tcm"}]
    assert "#define MODEL_SRAM_SCRATCH_BYTES 2048\n" in compiled.files["model.h"]

    roomy = litho.compile(bytes(WIDE), configuration=saved(bank("tcm", size="4K"), bank("sram")))
    assert roomy.memory.banks[1].used_bytes == 0


@pytest.mark.parametrize(("size", "home"), [("1K", "tcm"), (64, "sram")])
def test_state_goes_to_the_fastest_bank_with_room(saved, size, home):
    weights = [RNG.uniform(-1, 1, shape).astype(np.float32) for shape in [(20, 2), (20, 20), 20]]
    y = op("RNN", model_input(np.float32([[1, 2]])), *weights, variable("float32", (1, 20)))
    configuration = saved(bank("tcm", size=size), bank("sram"))
    memory = check_compiled(Model(y), [[np.float32([[1, 2]])]] * 2, configuration=configuration).memory
    assert [memory.banks[block.bank].name for block in memory.blocks if block.use == "state"] == [home]


def test_weights_spill_to_the_next_flash(saved):
    compiled = litho.compile(bytes(WIDE), configuration=saved(bank("a", "flash", size="10K"), bank("b", "flash")))
    assert [banks_of(compiled, f"{name}/weights") for name in ("first", "second")] == [{"b"}, {"a"}]


def test_all_weights_are_copied_to_ram(saved):
    plain = litho.compile(bytes(WIDE)).memory
    copied = check_compiled(WIDE, configuration=saved('weights = "ram"')).memory
    assert (copied.ram_bytes - plain.ram_bytes, copied.constant_bytes) == (26640, 26640)


def test_weights_that_the_file_dequantises_follow_their_place(saved):
    halves = constant(np.arange(8, dtype=np.float16).reshape(2, 4), name="halves")
    y = op("FULLY_CONNECTED", model_input([[1.0, 2, 3, 4]]), op("DEQUANTIZE", halves, out="float32"), [1.0, 2.0])
    memory = litho.compile(bytes(Model(y)), configuration=saved(place(["halves"], "ram"))).memory
    assert memory.banks[0].used_bytes - memory.scratch_bytes == 32


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([bank("tcm", size="1K")], r"needs 2\d+ bytes of the bank tcm, which has 1024: the peak is at operator 0"),
        ([bank("tcm", size="1K"), bank("sram"), place("first", "tcm")], "needs 2048 bytes of the bank tcm"),
        ([bank("rom", "flash", size="20K")], "needs 26640 bytes of the bank rom.*operator 0.*18432 bytes of const"),
    ],
)
def test_a_bank_that_overflows_is_named(saved, parts, message):
    with pytest.raises(litho.BudgetError, match=message):
        litho.compile(bytes(WIDE), configuration=saved(*parts))


@pytest.mark.parametrize(
    ("size", "count"), [(0x1000, 4096), ("8192", 8192), ("4k", 4096), ("4 KB", 4096), ("4KiB", 4096), ("2 MB", 2097152)]
)
def test_sizes(saved, size, count):
    assert litho.compile(bytes(WIDE), configuration=saved(bank("a", size=size))).memory.banks[0].capacity == count


def test_a_file_saved_by_a_windows_editor_reads_the_same(saved, tmp_path):
    clean = saved(bank("tcm", size=64), bank("sram"))
    windows = tmp_path / "windows.toml"
    windows.write_text(clean.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert litho.compile(bytes(WIDE), configuration=windows) == litho.compile(bytes(WIDE), configuration=clean)


CUSTOM = "[[custom]]\noperator = 'A'\nfunction = '{}'\n"
MISTAKES = {
    "unknown key": (["wieghts = 'ram'"], 'line 2.*"wieghts".*"weights"'),
    "unknown key of a bank": ([bank("a", sise=4)], 'line 5.*"sise".*"size"'),
    "a key below a table": ([bank("a"), "weights = 'a'"], 'line 6.*"weights"'),
    "not TOML": (["[[bank]"], "line 2"),
    "no kind": (["[[bank]]\nname = 'a'"], 'lacks "kind"'),
    "kind": ([bank("a", "rom")], 'must be "ram" or "flash", not "rom"'),
    "name": ([bank("a b")], 'must be a C identifier, not "a b"'),
    "name twice": ([bank("tcm"), bank("TCM")], "which an earlier bank has"),
    "section": ([bank("a", section='x"); int y(')], "must be letters, digits, dots and underscores"),
    "section twice": ([bank("a", section=".s"), bank("b", "flash", section=".s")], "which the bank a has"),
    "negative size": ([bank("a", size=-1)], "must be a whole number of bytes"),
    "fraction": ([bank("a", size="1.5M")], 'must be a whole number of bytes.*not "1.5M"'),
    "huge size": ([bank("a", size="99999999999999M")], "up to 4G"),
    "unknown bank": ([bank("sram"), place("x", "srma")], 'no bank: there are sram, flash.*"sram"'),
    "unknown tensor": ([place("frist", "ram")], '"frist", which is no tensor.*"first"'),
    "tensor out of range": ([place(7, "ram")], "7, which is no tensor: there are 7"),
    "placed twice": ([bank("a"), bank("b"), place("x", "a"), place(0, "b")], "is in the bank a already"),
    "result in flash": ([place("first", "flash")], '"first".* which is flash, and it is no constant'),
    "function": ([CUSTOM.format("f()")], "must be a C identifier"),
    "function twice": ([CUSTOM.format("f"), CUSTOM.format("g")], "has a function already"),
}


@pytest.mark.parametrize(("parts", "message"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named(saved, parts, message):
    with pytest.raises(ValueError, match=message):
        litho.compile(bytes(WIDE), configuration=saved(*parts))


@pytest.mark.parametrize(("text", "message"), [("", "format = 1"), ("format = 2", "format.* 2")])
def test_the_format_must_be_known(tmp_path, text, message):
    path = tmp_path / "board.toml"
    path.write_text(text)
    with pytest.raises(ValueError, match=f"board.toml.*{message}"):
        litho.compile(bytes(WIDE), configuration=path)


def test_a_tensor_without_memory_cannot_be_placed(saved):
    x = model_input([1.0, 2.0])
    unused = op("ABS", x, out=Spec("float32", name="unused"))
    with pytest.raises(ValueError, match=r'"unused".*takes no memory'):
        litho.compile(bytes(Model(Graph(op("NEG", x), keep=[unused]))), configuration=saved(place("unused", "ram")))
