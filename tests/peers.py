"""ZADU's measures under our names."""

from zadu import ZADU, ExecutionConfig

# Our name: ZADU's measure and the key of its result.
ZADU_NAMES = {
    "trustworthiness": ("tnc", "trustworthiness"),
    "continuity": ("tnc", "continuity"),
    "mrre_false": ("mrre", "mrre_false"),
    "mrre_missing": ("mrre", "mrre_missing"),
    "lcmc": ("lcmc", "lcmc"),
    "stress": ("sn_stress", "scale_normalized_stress"),
    "raw_stress": ("stress", "stress"),
    "nonmetric_stress": ("nm_stress", "non_metric_stress"),
    "pearson": ("pr", "pearson_r"),
    "spearman": ("srho", "spearman_rho"),
    "density_l1": ("dtm", "distance_to_measure"),
    "density_kl": ("kl_div", "kl_divergence"),
    "neighborhood_hit": ("nh", "neighborhood_hit"),
    "distance_consistency": ("dsc", "distance_consistency"),
    "silhouette": ("ivm", "silhouette"),
    "class_trustworthiness": ("ca_tnc", "ca_trustworthiness"),
    "class_continuity": ("ca_tnc", "ca_continuity"),
    "label_trustworthiness": ("l_tnc", "label_trustworthiness"),
    "label_continuity": ("l_tnc", "label_continuity"),
}


def zadu(X, Y, names, labels=None, backend="numpy"):
    """With ZADU's default k, which is 20."""
    wanted = list(dict.fromkeys(ZADU_NAMES[name][0] for name in names))
    execution = ExecutionConfig(backend=backend, device="cpu", dtype="float64")
    results = ZADU([{"id": id} for id in wanted], X, execution=execution).measure(Y, labels)
    return {name: results[wanted.index(ZADU_NAMES[name][0])][ZADU_NAMES[name][1]] for name in names}
