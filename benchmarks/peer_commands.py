"""A peer doing a whole command's job, as its docs would have a user write it.

python -m benchmarks.peer_commands PEER JOB FILE [MODEL]
"""

import sys

USER, TOP = "0", 10


def surprise(job, path, saved=None):
    from surprise import SVD, Dataset, Reader, accuracy, dump

    if job == "saved":
        model = dump.load(saved)[1]
    else:
        data = Dataset.load_from_file(path, Reader(sep=",", skip_lines=1))
        model = SVD(n_factors=100, n_epochs=40, lr_all=0.01, reg_all=0.05)
        if job == "evaluate":
            from surprise.model_selection import train_test_split

            train, test = train_test_split(data, test_size=0.1)
            return accuracy.rmse(model.fit(train).test(test))
        model.fit(data.build_full_trainset())
    return dump.dump(saved, algo=model) if job == "fit" else surprise_list(model, USER)


def surprise_list(model, user):
    known = model.trainset
    seen = {item for item, _ in known.ur[known.to_inner_uid(user)]}
    unseen = [known.to_raw_iid(item) for item in known.all_items() if item not in seen]
    return sorted(unseen, key=lambda item: -model.predict(user, item).est)[:TOP]


def cornac(job, path, saved=None):
    import pickle
    from pathlib import Path

    import cornac as peer

    if job == "saved":
        model, data = pickle.loads(Path(saved).read_bytes())
    else:
        rows = peer.data.Reader().read(path, sep=",", skip_lines=1)
        model = peer.models.MF(k=50, max_iter=50, lambda_reg=0.06)
        if job == "evaluate":
            split = peer.eval_methods.RatioSplit(rows, test_size=0.1, rating_threshold=4)
            metrics = [peer.metrics.RMSE(), peer.metrics.NDCG(TOP)]
            return split.evaluate(model, metrics, user_based=False, show_validation=False)
        model.fit(data := peer.data.Dataset.from_uir(rows))
    if job == "fit":
        return Path(saved).write_bytes(pickle.dumps((model, data)))
    return model.recommend(USER, k=TOP, remove_seen=True, train_set=data)


if __name__ == "__main__":
    print({"surprise": surprise, "cornac": cornac}[sys.argv[1]](*sys.argv[2:]))
