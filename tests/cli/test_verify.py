"""`litho compile --verify`. Faults are planted by a compiler that first adds code to the library."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from harness import Graph, Spec, custom_op, model_input, op, variable

DIGITS = Path(__file__).parents[2] / "examples" / "digits" / "digits.tflite"
CORES = ["cortex-m0", "cortex-m4", "cortex-m55"]
UNALIGNED_LOAD = 'volatile int* odd = (int*)0x20000001; __asm__("" : "+r"(odd)); return *odd;'
VERIFY = ["compile", "model.tflite", "-o", "out", "--verify"]


@pytest.fixture(autouse=True)
def clean_room(tmp_path, monkeypatch):
    """No flags come from outside, and no temporary file may stay behind."""
    for name in "CC", "CFLAGS", "CFLAGS_FOR_TARGET":
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "temporary files").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary files"))
    yield
    assert list((tmp_path / "temporary files").glob(".litho*")) == []


@pytest.fixture
def replace(cli, monkeypatch):
    """Has `code` define a function of the library. It can call the library's own as `original`."""

    def plant(function, code):
        tools = Path("tools").resolve()
        tools.mkdir()
        (tools / "before.c").write_text(f"#define {function} original\n")
        (tools / "after.c").write_text(f"#undef {function}\n{code}\n")
        for name in "cc", "arm-none-eabi-gcc", "clang-19":
            (tools / name).write_text(
                "#!/bin/sh\n"
                "[ -e plain.c ] || { mv library/model.c plain.c &&\n"
                f'  cat "{tools}/before.c" plain.c "{tools}/after.c" > library/model.c; }}\n'
                f'exec {shutil.which(name)} "$@"\n'
            )
            (tools / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")

    return plant


@pytest.fixture
def replace_run(cli, replace):
    """The model does nothing, so that any code can stand for its run."""

    def plant(body):
        cli.model(op("RESHAPE", model_input(np.zeros(8, np.int8)), np.array([2, 4], np.int32)))
        replace("model_run", f"model_status model_run(model_context* context) {{ (void)context; {body} }}")

    return plant


def test_on_the_host_under_the_sanitizers(cli, monkeypatch):
    monkeypatch.setenv("CC", "clang-19 -g")
    shutil.copy(DIGITS, "model.tflite")
    assert "clang-19 -g -std=c99" in cli(*VERIFY)

    monkeypatch.setenv("CC", "gcc")
    monkeypatch.setenv("CFLAGS", "-O1 -Werror -fsanitize=address,undefined")
    found = cli.json("compile", "-o", "out", "--verify", "host")["verification"]
    assert found["compiler"].endswith("-fsanitize=address,undefined")
    assert (found["runs"], found["differs"], found["first_difference"]) == (3, False, None)
    assert found["tensor_count"] >= 3
    assert not found["layer_by_layer"]
    assert cli.stderr == ""


@pytest.mark.parametrize("core", CORES)
def test_on_a_core_the_ram_is_as_planned(cli, core):
    shutil.copy(DIGITS, "model.tflite")
    report = cli.json("compile", "-o", "out", "--verify", core)
    assert cli.stderr == ""
    assert report["verification"]["tensor_count"] >= 3
    assert abs(report["ram_bytes"] - json.loads(Path("out/model.json").read_text())["ram_bytes"]) < 32  # Alignment.
    assert report["constant_bytes"] < report["flash_bytes"] < report["constant_bytes"] + 16384


@pytest.mark.parametrize("core", CORES)
def test_instructions_and_stack_of_a_loop_that_outlasts_the_counter(cli, replace_run, core):
    turns = 22_000_000
    loop = r"sub sp, #400\n str %0, [sp]\n add sp, #400\n 1: .rept 98\n nop\n .endr\n subs %0, #1\n bne 1b"
    replace_run(f'int left = {turns}; __asm__ volatile(".syntax unified\\n {loop}" : "+l"(left) :: "cc"); return 0;')
    report = cli.json("compile", "-o", "out", "--verify", core)
    assert 0 < report["instructions"] - 100 * turns < 16  # The calls and returns around it.
    assert 400 <= report["stack_bytes"] <= 416
    assert report["flash_bytes"] < 1024


@pytest.mark.parametrize("core", CORES)
def test_a_model_of_over_512_kib_in_banks_of_its_own(cli, core):
    Path("banks.toml").write_text(
        'format = 1\n[[bank]]\nname = "sram"\nkind = "ram"\nsection = ".sram"\n'
        '[[bank]]\nname = "qspi"\nkind = "flash"\nsection = "qspi"\n'
    )
    cli.model(op("MAXIMUM", model_input(np.zeros(70_000, np.int64)), np.arange(70_000, dtype=np.int64)))
    report = cli.json("compile", "-o", "out", "--config", "banks.toml", "--verify", core)
    assert 560_000 < report["flash_bytes"] < 565_000
    assert 560_000 < report["ram_bytes"] < report["scratch_bytes"] + 100


def test_the_flash_limit_counts_the_code_once_it_is_built(cli):
    cli.model(op("NEG", model_input([1.0])))
    cli(*VERIFY, "--max-flash", "40")
    assert "counted the constants alone" in cli.stderr
    shutil.rmtree("out")
    cli(*VERIFY, "cortex-m4", "--max-flash", "40", status=1)
    assert "bytes of flash" in cli.stderr
    assert not Path("out").exists()


def test_the_ram_limit_counts_the_c_library_once_it_is_built(cli):
    cli.model(op("EXP", model_input(np.zeros(8, np.float32))))  # expf sets errno.
    planned = cli.json("compile", "-o", "planned")["ram_bytes"]
    cli(*VERIFY, "cortex-m4", "--max-ram", str(planned), status=1)
    assert f"{planned} of them planned" in cli.stderr
    assert "(EXP)" in cli.stderr
    assert not Path("out").exists()


def test_a_library_may_not_count_on_what_its_scratch_holds(cli, replace):
    cli.model(op("REVERSE_V2", model_input(np.zeros(8, np.int8)), [0]))
    code = "const int is_dirty = *model_output_0(c) != 0; return is_dirty ? MODEL_BAD_VALUE : original(c);"
    replace("model_run", f"model_status model_run(model_context* c) {{ {code} }}")
    assert "in run 1" in cli.error(*VERIFY)


def test_a_reset_that_leaves_the_state_alone_is_found(cli, replace):
    x = model_input(np.zeros((1, 2), np.float32))
    state = variable("float32", (1, 2))
    weights = np.eye(2, dtype=np.float32)
    cli.model(op("RNN", x, weights, weights, np.zeros(2, np.float32), state))
    replace("model_reset", "model_status model_reset(model_context* c) { (void)c; return MODEL_OK; }")
    assert "in run 1" in cli(*VERIFY, status=1)


@pytest.mark.parametrize("platform", ["host", "cortex-m4"])
def test_an_inner_tensor_that_differs_is_named_though_the_outputs_agree(cli, replace, platform):
    x = model_input(np.zeros((2, 3), np.int8))
    inner = op("REVERSE_V2", x, np.array([1], np.int32), out=Spec("int8", name="inner"))
    graph = Graph(op("ARG_MAX", inner, np.int32(1), out="int32", output_type="INT32"))
    cli.model(graph)
    replace(
        "model_set_callback",
        """
        #ifdef MODEL_CALLBACKS
        static void (*observer)(void*, const model_layer*, int);
        static void spoil(void* user, const model_layer* layer, int finished) {
          static int runs;
          const int is_spoilt = finished && layer->op == 0 && ++runs == 2;
          if (is_spoilt) *(char*)layer->results[0].data ^= 1;
          observer(user, layer, finished);
          if (is_spoilt) *(char*)layer->results[0].data ^= 1;
        }
        void model_set_callback(model_context* context, void (*callback)(void*, const model_layer*, int), void* user) {
          observer = callback;
          original(context, spoil, user);
        }
        #endif""",
    )
    place = f'in run 2, at tensor {graph.index(inner)} "inner" of operator 0 (REVERSE_V2): 1 of 6 elements, by up to 1.'
    assert place in cli(*VERIFY, platform, status=1)
    assert not Path("out").exists()


def test_rounding_that_an_inner_layer_magnifies_is_no_fault_until_it_reaches_an_output(cli):
    weights = np.random.default_rng(0).uniform(-1, 1, (16, 64)).astype(np.float32)
    sums = op("FULLY_CONNECTED", model_input(np.zeros((1, 64), np.float32)), weights, None)
    noise = op("REVERSE_V2", op("SIN", op("MUL", sums, 1e6)), [1])
    cli.model(op("ADD", sums, op("MUL", noise, 1e-9)))
    assert cli.json("compile", "-o", "out", "--verify")["verification"]["layer_by_layer"]
    assert "each layer is run again" in cli.stderr
    cli.model([sums, noise])
    assert "(SIN)" in cli(*VERIFY, status=1)


def test_a_wrong_inner_layer_of_floats_is_named_though_the_outputs_agree(cli, monkeypatch):
    x = model_input(np.zeros(8, np.float32))
    cli.model(op("ADD", x, op("MUL", op("REVERSE_V2", op("SIN", x), [0]), 1e-9)))
    Path("wrong.h").write_text("#include <math.h>\n#define sinf cosf\n")
    monkeypatch.setenv("CFLAGS", f"-include {Path('wrong.h').resolve()}")
    assert "(SIN)" in cli(*VERIFY, status=1)


def test_floats_have_both_signs_unless_the_model_may_mind(cli, monkeypatch):
    Path("wrong.h").write_text("#include <math.h>\n#define fabsf(x) (x)\n")
    monkeypatch.setenv("CFLAGS", f"-include {Path('wrong.h').resolve()}")
    magnitude = op("ABS", model_input(np.zeros(16, np.float32)))
    cli.model(magnitude)
    assert "(ABS)" in cli(*VERIFY, status=1)
    cli.model(op("SQRT", magnitude))
    assert "matches" in cli(*VERIFY)


def test_the_build_that_is_measured_is_compared_too(cli, replace_run):
    replace_run("\n#ifndef MODEL_CALLBACKS\n model_input_0(context)[7] ^= 4;\n#endif\n return 0;")
    report = json.loads(cli(*VERIFY, "cortex-m4", "--json", status=1))
    first = report["verification"]["first_difference"]
    assert (first["run"], first["differing"], first["largest_difference"], report["files"]) == (1, 1, 4, [])


def test_each_run_has_other_inputs(cli, replace_run):
    replace_run("static char last[8]; const int same = !memcmp(last, model_input(context, 0), 8);"
                "memcpy(last, model_input(context, 0), 8); return same ? MODEL_BAD_VALUE : MODEL_OK;")  # fmt: skip
    assert "matches" in cli(*VERIFY)


@pytest.mark.parametrize(
    ("platform", "flags", "body", "shown", "error"),
    [
        ("host", "", "return MODEL_BAD_VALUE;", "", "gave the status 2 in run 1"),
        ("host", "", "__builtin_trap();", "", "ended by a signal"),
        ("host", "", "not C", "unknown type", "cannot build the library"),
        ("host", "-fsanitize=address", "return ((volatile char*)context)[sizeof *context];", "overflow", "status 1"),
        ("host", "-fsanitize=undefined", "volatile int n = 40; n = 1 << n; return 0;", "shift", "undefined behaviour"),
        ("cortex-m4", "", "for (;;) {}", "", "did not end within 2 s"),
        ("cortex-m55", "", "__builtin_trap();", "HardFault", "ended with status 1 in run 1"),
        ("cortex-m0", "", UNALIGNED_LOAD, "HardFault", "run 1"),
    ],
)
def test_a_library_that_fails_is_an_error(cli, replace_run, monkeypatch, platform, flags, body, shown, error):
    monkeypatch.setenv("CFLAGS", flags)
    replace_run(body)
    assert cli(*VERIFY, platform, "--timeout", "2" if "within" in error else "50", status=2) == ""
    assert shown in cli.stderr
    assert error in cli.stderr.splitlines()[-1]
    assert not Path("out").exists()


def test_inputs_that_the_model_cannot_take_are_not_blamed_on_the_library(cli):
    cli.model(op("GATHER", np.float32([5]), model_input(np.zeros(1, np.int32))))  # A seeded index is 1.
    assert "the reference backend fails on the seeded inputs" in cli.error(*VERIFY)


def test_an_interrupt_leaves_nothing_behind(cli, replace_run):
    replace_run("for (;;) {}")
    with subprocess.Popen([cli.executable, *VERIFY]) as process:
        while process.poll() is None and not list(Path("temporary files").glob("*/results.bin")):
            time.sleep(0.02)
        process.terminate()
        assert process.wait(timeout=30) == -signal.SIGTERM
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("platform", "missing", "package"),
    [
        ("host", "cc", "gcc"),
        ("cortex-m4", "arm-none-eabi-gcc", "gcc-arm-none-eabi"),
        ("cortex-m55", "clang-19", "clang-19"),
        ("cortex-m0", "qemu-system-arm", "qemu-system-arm"),
    ],
)
def test_a_missing_tool_is_named_with_its_package(cli, monkeypatch, platform, missing, package):
    cli.echo_model((1, 3))
    Path("tools").mkdir()
    for name in {"cc", "arm-none-eabi-gcc", "arm-none-eabi-size", "clang-19", "qemu-system-arm"} - {missing}:
        Path("tools", name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", "tools")
    line = cli.error(*VERIFY, platform)
    assert f'"{missing}"' in line
    assert line.endswith(f"the package {package}")
    assert not Path("out").exists()


def test_a_missing_c_library_is_named_with_its_package(cli, monkeypatch):
    cli.echo_model((1, 3))
    Path("arm-none-eabi-gcc").write_text("#!/bin/sh\necho libc.a\n")  # As GCC answers for a file that it lacks.
    Path("arm-none-eabi-gcc").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    assert "libnewlib-arm-none-eabi" in cli.error(*VERIFY, "cortex-m4")


def test_a_custom_operator_has_no_reference(cli):
    cli.model(custom_op("Mystery", model_input([1.0])))
    Path("custom.toml").write_text('format = 1\n[[custom]]\noperator = "Mystery"\nfunction = "mystery"\n')
    cli(*VERIFY, "--config", "custom.toml", status=1)
    assert "nothing to compare" in cli.stderr
    assert "Mystery" in cli.stderr
