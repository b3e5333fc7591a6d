from tests.support.boot.fixtures import make_device, vendor

__all__ = ["make_device", "vendor"]
