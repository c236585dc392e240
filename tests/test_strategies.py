import pytest
from hypothesis import find

from shadowcheck import InputError
from shadowcheck import strategies as shapes


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: shapes.clouds(min_rows=9, max_rows=5), "max_rows must be .* at least 9 .*lower min_rows"),
        (lambda: shapes.dimensions(min_dim=0), "min_dim must be"),
        (lambda: shapes.planes(1), "dim must be .* at least 2"),
        (lambda: shapes.scales(min_scale=0), "min_scale=0 and"),
        (lambda: shapes.angles(max_angle=float("nan")), "max_angle=nan"),
        (lambda: shapes.clouds_with_spectrum([1, -1]), "none negative"),
        (lambda: shapes.clouds_with_spectrum([1] * 5, max_rows=5), "max_rows must be .* at least 6"),
        (lambda: shapes.labelled_clusters(min_clusters=3, max_clusters=2), "max_clusters must be"),
        (lambda: shapes.ill_conditioned_clouds(min_dim=5, max_dim=3), "max_dim must be"),
        (lambda: shapes.ill_conditioned_clouds(min_condition=0.5), "min_condition=0.5"),
        (lambda: shapes.paired_views(min_dim=5, max_dim=3), "max_dim must be"),
        (lambda: shapes.paired_views(max_correlation=2), "from 0 to 1"),
        (lambda: shapes.sheets(sheet_dim=3, max_dim=3), "max_dim must be .* at least 4"),
    ],
)
def test_impossible_bounds_name_the_repair(make, message):
    with pytest.raises(InputError, match=message):
        find(make(), lambda _: True)
