"""No module imports itself by way of others, whether early, late or only for a type checker."""

from graphlib import TopologicalSorter

import pytest


def test_the_modules_can_be_put_in_an_order_without_a_cycle():
    graph = pytest.importorskip("grimp").build_graph("authorless", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("authorless.data.corpus") < order.index("authorless.cli.app")
