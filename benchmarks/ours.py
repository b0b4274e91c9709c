"""Our entry, through the public interface and a saved model. Its fit time starts from a frame."""

import logging

import numpy as np
import polars as pl

import rateagain as ra
from benchmarks.contest import TOP, Task


def rateagain(task, **settings):
    logging.disable(logging.WARNING)
    train, test = pl.DataFrame(task.train._asdict()), pl.DataFrame(task.test._asdict())
    path = task.folder / "saved.model"
    _warm_up(train, test, path, settings)
    fitted = task.timed("fit", lambda: ra.fit(train, **settings))
    fitted.save(path)
    task.note_peak_memory()
    del fitted

    # Each try has a model of its own, so that none gains from what another has cached.
    models = [ra.load(path) for _ in range(task.tries)]
    predicted = task.timed("predict", lambda: models.pop().predict(test))
    task.arrays.update({name: predicted[name].to_numpy() for name in ("prediction", "low", "high")})
    if task.wants_lists:
        model = ra.load(path)
        lists = task.timed("lists", lambda: model.recommend(n=TOP), tries=7)
        task.arrays["top"] = np.full((task.users, TOP), -1)
        user, rank, item = lists.select(pl.col("user", "rank", "item").cast(int)).to_numpy().T
        task.arrays["top"][user, rank - 1] = item
        histories = _histories(train)
        task.timed_call("history", lambda history: model.recommend(history=history), histories)
        if task.wants_calls:
            _time_calls(task, model, histories)


def _warm_up(train, test, path, settings):
    """Loads the compiled kernels, as importing a peer loads its own."""
    ra.fit(train.head(500), **settings).save(path)
    model = ra.load(path)
    model.predict(test.head(10))
    model.recommend(history={})


def _histories(train):
    return [
        {str(item): rating for _, item, rating in rows.iter_rows()}
        for rows in train.filter(pl.col("user") < 300).partition_by("user")
    ]


def _time_calls(task, model, histories):
    task.timed_call("pair", lambda user: model.predict([(user, 1)]))
    task.timed_call("list", model.recommend)
    task.timed_call("similar", model.similar)
    task.timed_call("explain", lambda user: model.explain(user, 1))
    task.timed_call("ask", lambda history: model.ask(history=history, n=1), histories)
    columns = model.recommend(0).to_dict(as_series=False)
    task.timed_call("frame", lambda _: pl.DataFrame(columns))
    task.timed("save", lambda: model.save(task.folder / "again.model"), tries=3)
    task.timed("load", lambda: ra.load(task.folder / "again.model"), tries=3)


if __name__ == "__main__":
    Task().run({"rateagain": rateagain})
