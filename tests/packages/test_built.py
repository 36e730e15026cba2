"""The packages that come out of build/release, which `make wheel` leaves in dist."""

import tarfile
import zipfile

import pytest

from packages.using import (
    ROOT,
    assert_c_library_works,
    assert_classifies,
    assert_command_works,
    assert_consumer_works,
    install_and_use,
    loaded_with,
    run,
)


def installed(folder, *arguments):
    """Moved afterwards, so that no path in it can be absolute."""
    run("cmake", "--install", ROOT / "build/release", "--prefix", folder / "first", *arguments)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return installed(tmp_path_factory.mktemp("prefix"))


def test_the_wheel_holds_all_that_it_needs(tmp_path):
    [wheel] = ROOT.glob("dist/litho-*-manylinux*.whl")
    package = install_and_use(tmp_path / "an environment", wheel)
    [library] = package.glob("liblitho.so.*")
    for binary in [package / "litho", library, *package.glob("*.so")]:
        assert [path for path in loaded_with(binary) if not path.is_relative_to(package.parent)] == []
    assert {"py.typed", "_native.pyi"} <= {path.name for path in package.iterdir()}
    assert b"_emulated" not in library.read_bytes()


def test_the_wheel_has_the_licences_of_what_it_holds():
    [wheel] = ROOT.glob("dist/litho-*-manylinux*.whl")
    with zipfile.ZipFile(wheel) as archive:
        texts = {name.split("/licenses/")[1]: archive.read(name) for name in archive.namelist() if "/licenses/" in name}
    assert b"Erik de Castro Lopo" in texts["libsndfile1/copyright"]
    assert b"GNU LESSER GENERAL PUBLIC LICENSE" in texts["common-licenses/LGPL-2.1"]
    assert {"LICENSE", "glslang-dev/copyright", "nanobind/LICENSE"} <= texts.keys()


def test_the_sdist_holds_the_project_and_nothing_else():
    [sdist] = ROOT.glob("dist/litho-*.tar.gz")
    with tarfile.open(sdist) as archive:
        names = {member.name.split("/", 1)[1] for member in archive if not member.isdir()}
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines()
    assert names == {name for name in listed if (ROOT / name).exists()} | {"PKG-INFO"}


def test_find_package(prefix, tmp_path):
    assert_consumer_works(tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_pkg_config(prefix, tmp_path):
    [description] = prefix.rglob("litho.pc")
    flags = run("pkg-config", "--cflags", "--libs", "litho", PKG_CONFIG_PATH=str(description.parent)).split()
    run("c++", "-std=c++20", ROOT / "examples/classify.cc", *flags, "-o", tmp_path / "classify")
    assert_classifies(tmp_path / "classify", LD_LIBRARY_PATH=str(description.parents[1]))


def test_the_installed_command(prefix):
    assert_command_works(prefix / "bin" / "litho")


def test_the_bundle_holds_all_that_the_c_library_needs(tmp_path):
    bundle = installed(tmp_path, "--component", "bundle")
    library = (bundle / "libtensorflowlite_c.so").rename(bundle / "libtensorflowlite_c-linux.so")
    assert {*loaded_with(library), library} == {path.resolve() for path in bundle.iterdir()}
    (bundle / "libtensorflowlite_c.so").symlink_to(library)
    assert_c_library_works(library, tmp_path)


def test_the_cpu_only_library_looks_for_no_more_than_it_needs(tmp_path):
    run("cmake", "--preset", "cpu-only", "-B", tmp_path, cwd=ROOT)
    asked = (tmp_path / "CMakeCache.txt").read_text().lower()
    assert "flatbuffers_dir" in asked
    others = [
        "vulkan_",
        "volk",
        "glslang",
        "spirv",
        "egl_",
        "cli11",
        "pkg_config",
        "python_",
        "tomlplusplus",
        "nlohmann",
    ]
    assert [name for name in others if name in asked] == []
