"""The statistics of a map's groups, as named columns in the user's units."""

import numpy as np

from shadowcheck.findings.evidence import Map
from shadowcheck.findings.groups import Profile
from shadowcheck.validation import Array


def group_columns(view: Map) -> dict[str, Array]:
    """One entry for each group that is large enough to judge."""
    names, (data, drawn) = np.array(view.groups.names, dtype=object), view.profiles
    return {
        "group": names,
        "rows": view.groups.sizes,
        "spread_data": data.spread * data.unit,
        "spread_map": drawn.spread * drawn.unit,
        "nearest_data": _nearest(data, names),
        "nearest_map": _nearest(drawn, names),
        "purity_data": data.purity,
        "purity_map": drawn.purity,
    }


def pair_columns(view: Map) -> dict[str, Array]:
    """One entry for each two of those groups."""
    names, (data, drawn) = np.array(view.groups.names, dtype=object), view.profiles
    pairs = np.triu_indices(len(names), 1)
    return {
        "first": names[pairs[0]],
        "second": names[pairs[1]],
        "separation_data": data.separation[pairs],
        "separation_map": drawn.separation[pairs],
        "distance_data": data.distance[pairs] * data.unit,
        "distance_map": drawn.distance[pairs] * drawn.unit,
    }


def _nearest(profile: Profile, names: Array) -> Array:
    if len(names) < 2:
        return np.full(len(names), "", dtype=object)
    return names[np.where(np.eye(len(names), dtype=bool), np.inf, profile.distance).argmin(axis=1)]
