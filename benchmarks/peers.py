"""The peers, each as its own docs use it. Fit times leave out building its data object."""

from functools import partial

import numpy as np
import scipy.sparse as sparse

from benchmarks.contest import TOP, Task
from benchmarks.peer_commands import surprise_list


def matrix(task, values):
    rows = task.train
    return sparse.csr_matrix((values, (rows.user, rows.item)), (task.users, task.items))


def myfm(task, rank, ordinal):
    """With SVD++ blocks on both sides."""
    import myfm as peer

    rated = matrix(task, np.ones(len(task.train.user)))
    tables = []
    for own in (rated, rated.T.tocsr()):
        weight = 1 / np.sqrt(np.maximum(own.getnnz(axis=1), 1))
        tables.append(sparse.hstack([sparse.eye(own.shape[0]), sparse.diags(weight) @ own], "csr"))

    def blocks(rows):
        return [peer.RelationBlock(rows.user, tables[0]), peer.RelationBlock(rows.item, tables[1])]

    levels, level = np.unique(task.train.rating, return_inverse=True)
    model = (peer.MyFMOrderedProbit if ordinal else peer.MyFMRegressor)(rank=rank)
    train, test = blocks(task.train), blocks(task.test)
    groups = [task.users, task.items, task.items, task.users]
    target = level if ordinal else task.train.rating
    task.timed(
        "fit",
        lambda: model.fit(
            None, target, X_rel=train, n_iter=200, n_kept_samples=195, group_shapes=groups
        ),
    )
    task.arrays["prediction"] = task.timed(
        "predict",
        lambda: (
            model.predict_proba(None, X_rel=test) @ levels
            if ordinal
            else model.predict(None, X_rel=test)
        ),
    )


def cornac(task, kind, **settings):
    import cornac as peer

    rows = list(zip(*(column.tolist() for column in task.train), strict=True))
    data = task.timed("data", lambda: peer.data.Dataset.from_uir(rows), tries=1)
    make = getattr(peer.models, kind)
    model = task.timed("fit", lambda: make(verbose=False, **settings).fit(data))
    pairs = [
        (data.uid_map.get(user, data.num_users), data.iid_map.get(item, data.num_items))
        for user, item in zip(task.test.user.tolist(), task.test.item.tolist(), strict=True)
    ]
    predictions = task.timed("predict", lambda: [model.rate(*pair) for pair in pairs], tries=1)
    task.arrays["prediction"] = np.array(predictions, float).ravel()
    if task.wants_calls:
        task.timed_call("pair", lambda user: model.rate(data.uid_map[user], data.iid_map[1]))
        top = partial(model.recommend, k=TOP, remove_seen=True, train_set=data)
        task.timed_call("list", top)
        task.timed_on_sample("lists", lambda users: [top(user) for user in users.tolist()])
        task.timed_pickling((model, data))


def surprise(task, penalty):
    import pandas as pd
    import surprise as peer

    rows = task.train
    reader = peer.Reader(rating_scale=(rows.rating.min(), rows.rating.max()))
    frame = pd.DataFrame(rows._asdict())
    data = task.timed(
        "data", lambda: peer.Dataset.load_from_df(frame, reader).build_full_trainset(), tries=1
    )
    model = peer.SVD(n_factors=100, n_epochs=40, lr_all=0.01, reg_all=penalty, random_state=0)
    task.timed("fit", lambda: model.fit(data))
    pairs = list(zip(task.test.user.tolist(), task.test.item.tolist(), strict=True))
    predictions = task.timed("predict", lambda: [model.predict(*pair).est for pair in pairs])
    task.arrays["prediction"] = np.array(predictions)
    if task.wants_calls:
        task.timed_call("pair", lambda user: model.predict(user, 1))
        task.timed_call("list", partial(surprise_list, model))
        task.timed_pickling(model)


def lenskit(task, kind, neighbours):
    import pandas as pd
    from lenskit import batch, topn_pipeline
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.knn import ItemKNNScorer, UserKNNScorer

    def frame(rows):
        return pd.DataFrame(dict(zip(("user_id", "item_id", "rating"), rows, strict=True)))

    data, test = from_interactions_df(frame(task.train)), frame(task.test)
    scorer = {"user": UserKNNScorer, "item": ItemKNNScorer}[kind](max_nbrs=neighbours)
    pipeline = topn_pipeline(scorer, predicts_ratings=True, n=TOP)
    task.timed("fit", lambda: pipeline.train(data))
    asked = ItemListCollection.from_df(test, ["user_id"])
    scores = task.timed("predict", lambda: batch.predict(pipeline, asked)).to_df()
    found = test[["user_id", "item_id"]].merge(scores, on=["user_id", "item_id"], how="left")
    task.arrays["prediction"] = found["score"].to_numpy()
    if task.wants_lists:
        task.timed_on_sample(
            "lists", lambda users: batch.recommend(pipeline, users.tolist(), TOP), 300
        )


def implicit(task):
    from implicit.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    rated = matrix(task, np.ones(len(task.train.user), np.float32))
    with threadpool_limits(1, "blas"):  # As its docs ask.
        model = AlternatingLeastSquares(factors=50, random_state=0)
        task.timed("fit", lambda: model.fit(rated, show_progress=False), tries=1)

    def lists():
        return model.recommend(np.arange(task.users), rated, N=TOP)[0]

    seconds = []
    for blas_threads in (1, None):  # It gets whichever suits it.
        with threadpool_limits(blas_threads, "blas"):
            task.arrays["top"] = task.timed("lists", lists, tries=7)
        seconds.append(task.figures["lists"])
    task.figures["lists"] = min(seconds)
    if task.wants_calls:
        with threadpool_limits(1, "blas"):
            task.timed_call("list", lambda user: model.recommend(user, rated[user], N=TOP))
            task.timed_call("similar", partial(model.similar_items, N=TOP + 1))
            task.timed_call("explain", lambda user: model.explain(user, rated, 1, N=3))
            visitor = partial(model.recommend, 0, N=TOP, recalculate_user=True)
            task.timed_call("history", visitor, [rated[user] for user in range(task.users)[:300]])


def ease(task, least_like, penalty):
    """Steck (2019), on the likes. It is a formula more than a library."""
    likes = matrix(task, (task.train.rating >= least_like).astype(np.float32))

    def fit():
        inverse = np.linalg.inv(
            (likes.T @ likes).toarray() + penalty * np.eye(task.items, dtype="f")
        )
        return -inverse / np.diag(inverse)

    def lists():
        scores = likes @ weights
        scores[task.train.user, task.train.item] = -np.inf
        best = np.argpartition(-scores, TOP)[:, :TOP]
        return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)

    weights = task.timed("fit", fit)
    task.arrays["top"] = task.timed("lists", lists)


if __name__ == "__main__":
    Task().run({f.__name__: f for f in (myfm, cornac, surprise, lenskit, implicit, ease)})
