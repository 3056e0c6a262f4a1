"""Runs the tests that come with dpctl or dpnp, or an even sample of them.

Usage: python suite.py dpctl|dpnp [--shard=K/N] [PYTEST_OPTION...]
"""

import sys

import pytest


class Shards:
    """A pytest plugin that keeps every Nth test, starting from the Kth."""

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        parser.addoption("--shard", default="1/1", metavar="K/N")

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        first, step = map(int, config.getoption("shard").split("/"))
        items[:] = items[first - 1 :: step]


def main() -> None:
    package, *options = sys.argv[1:]
    # Neither read this repository's settings nor write a cache into the package.
    isolated = ["-c", "/dev/null", "-p", "no:cacheprovider"]
    sys.exit(pytest.main([*isolated, "-q", "--pyargs", f"{package}.tests", *options], [Shards()]))


if __name__ == "__main__":
    main()
