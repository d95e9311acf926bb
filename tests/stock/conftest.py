"""These tests are an ordinary TT-NN suite. They run under `sluice run -m pytest`, or on a simulator."""

import pytest
import ttnn


@pytest.fixture(scope="session")
def device():
    opened = ttnn.open_device(device_id=0, l1_small_size=32768)
    yield opened
    ttnn.close_device(opened)
