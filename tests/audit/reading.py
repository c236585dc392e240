from types import SimpleNamespace

from shadowcheck import files
from shadowcheck.inputs import line_up
from shadowcheck.measures.dataset import as_dataset


def load(data, embeddings, *, align=None, distances=False, **options):
    """The arrays that the command would audit, after the checks that it would make."""
    loaded = files.load(data, embeddings, distances=distances, **options)
    arguments = loaded.data, loaded.embeddings
    metric = "precomputed" if distances else "euclidean"
    checked = as_dataset(*arguments, labels=loaded.labels, align=align, metric=metric)
    inputs = line_up(*arguments, loaded.labels, align=align, distances=distances)
    return SimpleNamespace(
        data=checked.x.data,
        embeddings={name: y.data for name, y in checked.ys.items()},
        labels=inputs.labels and inputs.labels.values,
        ids=checked.ids,
        columns=checked.columns,
        files=checked.inputs,
    )
