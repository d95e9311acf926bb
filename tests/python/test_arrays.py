"""NumPy arrays, PyTorch tensors and Sluice's own tensors, on the emulator."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
import sluice
import torch
from harness import ARITHMETIC, offset_noise
from harness.compare import compare
from sluice import _arrays
from sluice_test_ops import duplicate

VALUES = offset_noise(6, 40)


@pytest.mark.parametrize(
    "dtype",
    [torch.bfloat16, torch.float16, torch.float32, torch.float64, torch.uint32, torch.int32, torch.uint16],
    ids=str,
)
def test_a_torch_tensor_comes_back_in_its_dtype(dtype):
    given = (VALUES.abs() * 100).to(dtype)
    result = duplicate(given)
    assert type(result) is torch.Tensor and result.dtype == dtype
    assert result.tolist() == given.tolist()


@pytest.mark.parametrize(
    "dtype", [ml_dtypes.bfloat16, "<f2", "<f4", ">f4", "<f8", ">f8", "<u4", "<i4", ">i4", "<u2"], ids=str
)
def test_a_numpy_array_comes_back_in_its_dtype(dtype):
    given = (VALUES.abs() * 100).numpy().astype(dtype)
    result = duplicate(given)
    assert type(result) is np.ndarray and result.dtype.type is given.dtype.type and result.flags.writeable
    assert np.array_equal(result, given)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, ml_dtypes.bfloat16])
def test_centralize_w_takes_numpy_arrays(dtype):
    given = VALUES.numpy().astype(dtype)
    result = torch.from_numpy(sluice.centralize_w(given).astype(np.float32))
    assert compare(result, sluice.golden.centralize_w(given), ARITHMETIC, "float32").fault is None


def test_views_give_what_their_copies_give():
    whole = offset_noise(4, 12, 40).bfloat16()
    for view in (whole.transpose(0, 2), whole[1:, ::3, 5:30:2], whole[:, :1].expand(4, 7, 40)):
        assert torch.equal(sluice.centralize_w(view), sluice.centralize_w(view.contiguous()))
    array = VALUES.numpy()
    unaligned = np.frombuffer(b"\0" + array.tobytes(), np.float32, offset=1)
    for view in (array.T, array[::-1, ::-2], np.broadcast_to(array[0], (3, 40)), unaligned):
        assert np.array_equal(duplicate(view), view)


def test_a_parameter_is_read_but_gets_no_gradient():
    result = duplicate(torch.nn.Parameter(VALUES.clone()))
    assert torch.equal(result, VALUES) and not result.requires_grad


def test_contiguous_inputs_are_not_copied_on_the_host():
    for given in (VALUES, VALUES.bfloat16()):
        assert _arrays.checked("input", given).bits().ctypes.data == given.data_ptr()


@pytest.mark.parametrize("layout", ["row_major", "tile"])
def test_every_bfloat16_survives_bit_for_bit(layout):
    bits = torch.arange(-(2**15), 2**15).to(torch.int16).reshape(256, 256)
    back = sluice.Tensor(bits.view(torch.bfloat16), layout=layout).numpy()
    assert np.array_equal(back.view(np.int32) >> 16, bits.numpy())


def test_float32_is_rounded_as_pytorch_rounds_it():
    bits = torch.randint(-(2**31), 2**31, (4096,), generator=torch.Generator().manual_seed(0)).to(torch.int32)
    values = torch.cat([bits, bits & ~0xFFFF | 0x8000, torch.tensor([-1], dtype=torch.int32)]).view(torch.float32)
    np.testing.assert_array_equal(sluice.Tensor(values, dtype="bfloat16").numpy(), values.bfloat16().float().numpy())


def test_a_tensor_stays_on_its_device_and_keeps_it_open():
    tensor = sluice.Tensor(VALUES, sluice.Device(arch="blackhole"), layout="tile")
    result = duplicate(duplicate(tensor))
    assert isinstance(result, sluice.Tensor) and result.device is tensor.device
    assert (result.device.arch, result.device.program_cache_size) == ("blackhole", 1)
    del tensor
    assert np.array_equal(result.numpy(), VALUES.numpy())


def test_threads_share_the_emulator():
    inputs = [offset_noise(40, 64, seed=seed).bfloat16() for seed in range(32)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(sluice.centralize_w, inputs))
    assert all(torch.equal(result, sluice.centralize_w(given)) for given, result in zip(inputs, results, strict=True))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_run_ops():
    given = VALUES.numpy()
    duplicate(given)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(duplicate, (given,)).get(60), given)
