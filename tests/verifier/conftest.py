import pytest

from tests.support.mldsa import targets
from tests.verifier import cross_builds

PROFILES = ("small", "fast", "expanded", "expanded-small", "portable")
BUILDS = [
    *(f"{place}:{profile}" for place in ("host", "cortex-m4") for profile in PROFILES),
    "host:lean",
    "host:unrolled",
    "cortex-m4:small_cached",
    "cortex-m33:small",
    "cortex-m0plus:portable",
    "cortex-m0plus:small",
    "rv32imc:fast",
]
# Builds differ in their kernels only by place, leanness and, on Cortex-M4, unrolling and CACHED.
KERNEL_BUILDS = [
    "host:portable",
    "host:lean",
    "host:unrolled",
    "cortex-m4:small",
    "cortex-m4:small_cached",
    "cortex-m4:fast",
    "cortex-m0plus:portable",
    "cortex-m0plus:small",
    "rv32imc:fast",
]


@pytest.fixture(scope="session")
def emulate():
    return cross_builds.emulate


def _open(request):
    place, profile = request.param.split(":")
    if place != "host":
        yield request.getfixturevalue("emulate")(request.param)
        return
    verifier = targets.Host(request.getfixturevalue("host_build")(f"verifier_{profile}"), profile)
    yield verifier
    verifier.close()


@pytest.fixture(scope="module", params=BUILDS)
def verifier(request):
    """Each build of the verifier."""
    yield from _open(request)


@pytest.fixture(scope="module", params=KERNEL_BUILDS)
def kernels(request):
    """Each set of kernels."""
    yield from _open(request)
