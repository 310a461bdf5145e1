from pathlib import Path

import pytest

import gpuisa

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def saxpy():
    (module,) = gpuisa.open("examples/kernels/saxpy.hsaco")
    return module


@pytest.fixture
def ratio():
    (module,) = gpuisa.open("examples/kernels/ratio.cubin")
    return module
