#!/usr/bin/env python3
"""Write the benchmark inputs into a folder: make_data.py DIR [SCALE]. Needs numpy."""
import gzip
import os
import sys
from pathlib import Path

import numpy as np

DATA = Path(os.environ["SLUICE_DATA"])


def skewed(rng, size, count, power):
    weights = 1 / (np.arange(size) + 20.0) ** power
    return rng.permutation(size)[rng.choice(size, count, p=weights / weights.sum())]


def ratings(path, rng, scale):
    """About 4 million distinct ratings with a planted rank of 8 and long-tailed popularity."""
    users, items = int(50_000 * scale), 10_000
    count = int(4_300_000 * scale)
    cells = np.unique(skewed(rng, users, count, 0.5) * items + skewed(rng, items, count, 0.8))
    user, item = np.divmod(rng.permutation(cells), items)
    left, right = rng.normal(0, 0.6, (users, 8)), rng.normal(0, 0.6, (items, 8))
    score = 3.2 + np.einsum("ij,ij->i", left[user], right[item]) + rng.normal(0, 0.5, len(user))
    table = np.column_stack([user, item, np.clip(np.rint(score), 1, 5)])
    np.savetxt(path, table, fmt="%d", delimiter=",", header="user,item,rating", comments="")


def words(path, rng, scale):
    """About 100 MB of text: 12 words a line from a Zipf vocabulary of 100,000."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = np.array(["".join(rng.choice(letters, rng.integers(3, 11))) for _ in range(100_000)], object)
    with open(path, "w") as out:
        for _ in range(max(1, int(11 * scale))):
            lines = vocabulary[skewed(rng, len(vocabulary), 1_200_000, 1.0)].reshape(-1, 12)
            out.writelines(" ".join(line) + "\n" for line in lines)


def kos(folder):
    """The KOS corpus as libsvm, every tenth document held out."""
    docs = {}
    with gzip.open(DATA / "kos/docword.kos.txt.gz", "rt") as lines:
        for line in list(lines)[3:]:
            doc, word, count = map(int, line.split())
            docs.setdefault(doc, []).append((word, count))
    for name, held_out in (("kos-train", False), ("kos-test", True)):
        with open(folder / f"{name}.libsvm", "w") as out:
            for doc, terms in docs.items():
                if (doc % 10 == 0) == held_out:
                    print(doc, *(f"{w}:{c}" for w, c in sorted(terms)), file=out)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    scale = float(sys.argv[2]) if len(sys.argv) > 2 else 1
    folder.mkdir(parents=True, exist_ok=True)
    if (DATA / "kos").exists():
        kos(folder)
    ratings(folder / "ratings.csv", np.random.default_rng(1), scale)
    words(folder / "words.txt", np.random.default_rng(2), scale)
