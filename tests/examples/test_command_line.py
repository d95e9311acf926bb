"""What all op programs share: their options, and .npy files as NumPy writes them."""

import io
import itertools
import os
import re
import resource
import subprocess
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

ECHO = Path(os.environ.get("SLUICE_BUILD", Path(__file__).parents[2] / "build")).absolute() / "tests/examples/echo_op"
CLEAN = (np.arange(24, dtype=np.float32) * 5).reshape(2, 3, 4)
KEYS = ("'descr': '<f4'", "'fortran_order': False", "'shape': (2, 3, 4)")


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(arguments, **options):
    words = arguments.split() if isinstance(arguments, str) else arguments
    return subprocess.run([ECHO, "--axis", "0", *words], capture_output=True, timeout=60, check=False, **options)


def printed(arguments):
    result = start(arguments, text=True)
    assert result.returncode == 0, result.stderr
    return dict(line.split(": ", 1) for line in result.stdout.splitlines())


def echoed(arguments="--input x.npy --dtype float32"):
    printed(f"{arguments} --output y.npy")
    return np.load("y.npy")


def assert_refused(arguments, cause, **options):
    """With exit status 2 and one line, and with no file made or changed."""
    words = arguments.split() if isinstance(arguments, str) else arguments
    Path("kept.npy").write_text("yesterday's result")
    before = set(Path().iterdir())
    for output in ([],) if "--output" in words else (["--output", "new.npy"], ["--output", "kept.npy"]):
        result = start([*words, *output], text=True, **options)
        assert result.returncode == 2
        assert len(result.stderr.splitlines()) == 1
        assert cause in result.stderr
        assert set(Path().iterdir()) == before
        assert Path("kept.npy").read_text() == "yesterday's result"


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("ends", "<>")
@pytest.mark.parametrize("kind", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"])
def test_any_element_type_and_order_gives_the_clean_result(kind, ends, order):
    array = CLEAN.astype(ends + kind, order=order)
    if kind != "b1":
        limits = np.iinfo(kind) if kind[0] in "iu" else np.finfo("f2" if kind == "f2" else "f4")
        array[0, 1, :2] = limits.min, limits.max
    np.save("x.npy", array)
    np.testing.assert_array_equal(echoed(), array.astype(np.float32), strict=True)


def test_every_float16_is_read_exactly():
    array = np.arange(65536, dtype=np.uint16).view(np.float16).reshape(256, 256)
    np.save("x.npy", array)
    np.testing.assert_array_equal(echoed(), array.astype(np.float32), strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (7,), (300, 70), (1,) * 24 + (2, 3)])
def test_any_format_version_and_rank(version, shape):
    array = np.random.default_rng(0).random(shape, np.float32)
    with Path("x.npy").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    np.testing.assert_array_equal(echoed(), array, strict=True)


@pytest.mark.parametrize("order", "CF")
def test_bfloat16_is_read_exactly(order):
    array = np.arange(65536, dtype=np.uint16).view(ml_dtypes.bfloat16).reshape(128, 512).copy(order)
    np.save("x.npy", array)
    np.testing.assert_array_equal(echoed(), array.astype(np.float32), strict=True)


@pytest.mark.parametrize(
    "header",
    [
        *(f"{{{', '.join(keys)}}}" for keys in itertools.permutations(KEYS)),
        '{"shape":(2,3,4,),"fortran_order":False,"descr":"<f4"}',
        "{ 'descr' : '<f4' ,\n 'fortran_order' : False , 'shape' : ( 2L, 3L, 4L ) , }" + " " * 5000,
    ],
    ids=lambda header: " ".join(header.split()),
)
def test_a_header_as_another_writer_spells_it(header):
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + CLEAN.tobytes())
    np.testing.assert_array_equal(echoed(), CLEAN, strict=True)


def claiming(shape):
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    return saved(header, np.lib.format.write_array_header_1_0) + bytes(8)


BAD_FILES = {
    "no bytes": (b"", "is empty"),
    "cut in the magic": (saved(CLEAN)[:4], "truncated"),
    "cut in the length": (saved(CLEAN)[:9], "truncated"),
    "cut in the header": (saved(CLEAN)[:60], "truncated"),
    "cut after the header": (saved(CLEAN)[:128], "has 24 elements, and it holds 0"),
    "one byte short": (saved(CLEAN)[:-1], "has 24 elements, and it holds 23"),
    "claims gigabytes": (claiming((60000, 60000)), "truncated"),
    "claims too much": (claiming((2**32 + 1, 2**32)), "under 4 GiB"),
    "no elements": (saved(np.zeros((0, 32))), "empty tensor: its shape is [0, 32]"),
    "complex": (saved(CLEAN.astype(np.complex64)), "complex"),
    "strings": (saved(np.array(["a"])), "<U1"),
    "objects": (saved(np.array([None])), "|O"),
    "records": (saved(np.zeros(2, [("a", "f4")])), "plain numbers"),
    "npz": (saved(CLEAN, np.savez), ".npz"),
    "text": (b"1,2,3\n4,5,6\n", "not a .npy file"),
    "a later version": (saved(CLEAN).replace(b"NUMPY\x01", b"NUMPY\x04"), "version 4"),
    "a damaged shape": (saved(CLEAN).replace(b"(2, 3, 4)", b"(2, x, 4)"), "x.npy"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused(fault):
    content, cause = BAD_FILES[fault]
    Path("x.npy").write_bytes(content)
    assert_refused("--input x.npy", cause)
    assert_refused("--shape 4 --weight x.npy", cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--input X.npy or --shape"),
        ("--input x.npy", '"x.npy": No such file'),
        (["--input", "two\nlines.npy"], "No such file"),
        ("--input .", "directory"),
        ("--input x.npy --shape 2", "excludes"),
        ("--shape 2,0", "empty"),
        ("--shape 2,-3", "positive, not -3"),
        ("--shape 2x3", "--shape"),
        ("--shape 4294967297", "too large"),
        ("--shape 65536,65536", "under 4 GiB"),
        ("--shape 4 --dtype float16", "bfloat16,float32,bfloat8_b"),
        ("--shape 4 --dtype bfloat8_b", "tile layout"),
        ("--shape 4 --cores 65", "64 cores, not 65"),
        ("--shape 4 --cores 0", "--cores"),
        ("--shape 4 --repeat 0", "--repeat"),
        ("--shape 4 --shard-shape 1,4", "needs --memory"),
        ("--shape 4 --memory height --shard-shape 1", "a height and a width"),
        ("--shape 130,8 --memory height --shard-shape 2,8", "need 65 cores"),
        ("--shape 16,16 --memory block --shard-shape 8,8 --cores 3", "need 4 cores"),
        ("--shape 4096,1024 --memory height --cores 1", "L1"),
        ("--shape 4 --eps -1", "eps must not be negative"),
        ("--shape 4 --kernel-size 2.5", "--kernel-size"),
        ("--shape 4 --op-repeat 9223372036854775808", "does not fit in 64 bits"),
        ("--shape 4 --kernel-size 2,-9223372036854775809", "does not fit in 64 bits"),
        ("--shape 4 --eps 1e999", "too large"),
        (["--shape", "4", "--eps", ""], "--eps"),
        (["--shape", "4", "--op-repeat", ""], "--op-repeat"),
        ("--shape 4 --trace nowhere/t.json", "No such file"),
        ("--shape 4 --graph . ", "directory"),
        ("--shape 4 --trace t --graph ./t", "overwrite the file of --trace"),
        ("--shape 4 --output t --graph t", "overwrite the file of --output"),
        ("--shape 4 --emulator-seed -1", "must not be negative"),
        ("--shape 4 --races --device metalium", "need the emulator"),
        ("--shape 4 --colour red", "--colour"),
        ("--shape 4 --output nowhere/y.npy", "No such file"),
        ("--shape 4 --output .", "directory"),
    ],
)
def test_bad_options_are_refused(arguments, cause):
    assert_refused(arguments, cause)


def test_a_leading_zero_is_not_octal():
    fields = printed("--shape 010,09 --kernel-size 010,-011,0x10 --op-repeat 08 --cores 010")
    assert (fields["op.kernel_size"], fields["op.repeat"], fields["cores"]) == ("[10, -11, 16]", "8", "10")
    assert "[10, 9]" in fields["input"]


@pytest.mark.parametrize("option", ["--trace", "--graph"])
@pytest.mark.parametrize("source", ["--input x.npy", "--shape 4 --weight x.npy"])
def test_no_report_overwrites_an_input(option, source):
    np.save("x.npy", CLEAN)
    Path("soft").symlink_to("x.npy")
    os.link("x.npy", "hard")
    for name in ("x.npy", "./x.npy", "soft", "hard"):
        assert_refused(f"{source} {option} {name}", "would overwrite")
    np.testing.assert_array_equal(np.load("x.npy"), CLEAN)


def test_a_bad_call_is_refused_before_the_elements_are_read_or_made():
    with Path("x.npy").open("wb") as file:
        file.write(claiming((2**19, 1024)))
        file.truncate(2**31 + 128)

    def little_time():  # far less than 2 GiB take
        resource.setrlimit(resource.RLIMIT_CPU, (1, 1))

    for source in ("--input x.npy", "--shape 4 --weight x.npy", "--shape 524288,1024"):
        assert_refused(f"{source} --eps -1", "eps must not be negative", preexec_fn=little_time)


def test_a_missing_compiler_is_named():
    without = {name: value for name, value in os.environ.items() if name != "SLUICE_CXX"} | {"PATH": str(Path.cwd())}
    assert_refused("--shape 4", "needs a C++ compiler", env=without)


def test_a_write_that_fails_halfway_loses_nothing():
    printed("--shape 4")  # the kernel is cached before the limit applies
    limit = 1 << 22
    shape = f"--shape {limit // 4 // 1024},1024"
    assert_refused(shape, "File too large", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2))


def test_a_kernel_that_does_not_compile_is_not_bad_input():
    result = start("--shape 4 --mode broken --output y.npy", text=True)
    assert result.returncode == 1
    assert "did not compile" in result.stderr
    assert not Path("y.npy").exists()


def test_the_output_may_be_the_input_and_stays_a_private_link():
    name = Path('it\'s $(a) "name".npy')
    np.save(name, CLEAN.astype(np.float64))
    name.chmod(0o600)
    Path("link").symlink_to(name)
    printed(["--input", name, "--output", "link"])
    assert Path("link").is_symlink()
    assert name.stat().st_mode & 0o777 == 0o600
    np.testing.assert_array_equal(np.load(name), CLEAN, strict=True)


def test_pipes_serve_as_files():
    result = start("--input /dev/stdin --output /dev/stderr", input=saved(CLEAN))
    np.testing.assert_array_equal(np.load(io.BytesIO(result.stderr)), CLEAN, strict=True)


@pytest.mark.parametrize("stderr", [subprocess.PIPE, subprocess.STDOUT], ids=["apart", "joined"])
def test_a_file_on_the_standard_output_has_no_text_in_it(stderr):
    def output(options):
        command = [ECHO, *f"--axis 0 --input x.npy --explain --repeat 1 {options}".split()]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, timeout=60, check=True)

    np.save("x.npy", CLEAN)
    output("--output y.npy")
    result = output("--output /dev/stdout")
    assert result.stdout == Path("y.npy").read_bytes()
    assert stderr == subprocess.STDOUT or b"median: " in result.stderr
    assert output("--graph /dev/fd/1").stdout.endswith(b"}\n")


def test_a_random_input_is_seeded_and_has_an_offset_for_each_row():
    values = echoed("--shape 2,100,512 --dtype float32")
    np.testing.assert_array_equal(echoed("--shape 2,100,512 --dtype float32"), values)
    offsets = values.mean(-1)
    assert 1.8 < np.abs(offsets).max() < 2.1
    assert offsets.std() > 1
    assert values.std(-1).min() > 0.5


def test_fields_keep_their_defaults_or_take_their_options():
    defaults = {"eps": "1e-05", "kernel_size": "[2, 2]", "scale_factor": "none", "count_include_pad": "true"}
    assert {name: printed("--shape 4")[f"op.{name}"] for name in defaults} == defaults
    fields = printed(
        "--shape 4 --eps 0.25 --kernel-size -3,5,7 --scale-factor 1.5,2 --mode reflect --ceil-mode"
        " --no-count-include-pad --output-layout tile --output-dtype bfloat8_b --op-repeat 9"
    )
    assert [value for name, value in fields.items() if name.startswith("op.")][3:] == [
        *("0", "0.25", "[-3, 5, 7]", "[1.5, 2]", '"reflect"', "true", "false", "tile", "bfloat8_b", "9")
    ]


@pytest.mark.parametrize("flag", ["--count-include-pad=false", "--count-include-pad --no-count-include-pad"])
def test_a_flag_can_be_turned_off(flag):
    assert printed(f"--shape 4 {flag}")["op.count_include_pad"] == "false"


def test_help_lists_the_op_and_a_required_field_is_asked_for():
    assert re.search(
        r"Returns the weight.*--shard-shape.*--eps FLOAT +Default 1e-05", start("--help", text=True).stdout, re.S
    )
    result = subprocess.run([ECHO, "--shape", "4"], capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr) == (2, "echo: --axis is required\n")


@pytest.mark.parametrize(("dtype", "held"), [("bfloat16",) * 2, ("float32",) * 2, ("bfloat8_b", "bfloat16")])
def test_other_tensors_are_row_major_in_dram(dtype, held):
    np.save("w.npy", CLEAN)
    arguments = f"--shape 32,32 --dtype {dtype} --layout tile --weight w.npy --random-samples w.npy"
    fields = printed(f"{arguments} --memory height")
    assert fields["op.weight"] == f"([2, 3, 4] {held} row_major, interleaved in dram)"
    assert fields["op.random_samples"] == "([2, 3, 4] float32 row_major, interleaved in dram)"
    np.testing.assert_array_equal(echoed(arguments), CLEAN, strict=True)


def test_each_other_tensor_has_its_own_layout():
    np.save("w.npy", CLEAN)
    arguments = "--shape 4 --weight-layout tile --weight w.npy --random-samples w.npy"
    fields = printed(arguments)
    assert fields["op.weight"] == "([2, 3, 4] bfloat16 tile, interleaved in dram)"
    assert fields["op.random_samples"] == "([2, 3, 4] float32 row_major, interleaved in dram)"
    np.testing.assert_array_equal(echoed(arguments), CLEAN, strict=True)
    assert_refused("--shape 4 --weight-layout tile", "requires --weight")


@pytest.mark.parametrize(
    ("arguments", "line", "text"),
    [
        ("--arch blackhole", "device", "emulator, blackhole"),
        ("--cores 5", "cores", "5"),
        ("--memory height", "input", "height in l1, shards of 2x64 on {(0,0)-(7,7)}"),
        ("--memory height --shard-shape 50,64 --cores 3", "output", "shards of 50x64 on {(0,0)-(2,0)}"),
        ("--memory width --cores 2", "input", "width in l1, shards of 128x32 on {(0,0)-(1,0)}"),
        ("--memory block --cores 4", "input", "block in l1, shards of 64x32 on {(0,0)-(1,1)}"),
        ("--memory block --shard-shape 32,32 --layout tile", "input", "shards of 32x32 on {(0,0)-(1,3)}"),
        ("--memory height --output-memory interleaved", "output", "interleaved in dram"),
        ("--output-memory width --cores 4", "output", "width in l1, shards of 128x16"),
    ],
)
def test_placement(arguments, line, text):
    assert text in printed(f"--shape 128,64 {arguments}")[line]


def test_repeat_ends_with_the_median():
    assert re.fullmatch(r"median: \d+\.\d+ ms", start("--shape 4 --repeat 3", text=True).stdout.splitlines()[-1])
