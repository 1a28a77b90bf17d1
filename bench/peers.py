#!/usr/bin/env python3
"""Time the peers: peers.py DIR [WORKLOAD...], where make_data.py wrote DIR.

Prints `workload, peer, seconds` as tab-separated lines: the better of two runs, so the JVM is
warm. For the fits the input is already in memory. Needs pyspark, scikit-learn and gensim.
"""
import functools
import os
import sys
import tempfile
import time
from operator import add
from pathlib import Path

DATA = Path(os.environ["SLUICE_DATA"])
FOLDER = Path(sys.argv[1]).resolve()
CORES = os.cpu_count()


def report(workload, peer, run):
    def once():
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    print(f"{workload}\t{peer}\t{min(once(), once()):.3f}", flush=True)


@functools.cache
def spark():
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_SCALA_VERSION="2.13")
    session = (
        SparkSession.builder.master(os.environ.get("SLUICE_MASTER") or f"local[{CORES}]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.memory", "8g")
        .config("spark.executor.memory", "4g")
        .config("spark.sql.catalogImplementation", "in-memory")
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("OFF")
    session.sparkContext.setCheckpointDir(tempfile.mkdtemp())
    return session


def cached(frame):
    frame = frame.repartition(CORES).cache()
    frame.count()
    return frame


def spark_lda(workload, path, **params):
    from pyspark.ml.clustering import LDA

    docs = cached(spark().read.format("libsvm").load(str(path)))
    report(workload, "spark", lambda: LDA(seed=1, **params).fit(docs))


def spark_als(workload, **params):
    from pyspark.ml.recommendation import ALS

    table = cached(spark().read.csv(str(FOLDER / "ratings.csv"), "user int, item int, rating float", header=True))
    blocks = {"numUserBlocks": CORES, "numItemBlocks": CORES}
    report(workload, "spark", lambda: ALS(seed=1, regParam=0.1, **blocks, **params).fit(table))


def lda_online(workload):
    """Ten passes over KOS in batches of 5%."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel
    from sklearn.datasets import load_svmlight_file
    from sklearn.decomposition import LatentDirichletAllocation

    path = FOLDER / "kos-train.libsvm"
    counts, _ = load_svmlight_file(str(path), n_features=6906)
    corpus = list(Sparse2Corpus(counts, documents_columns=False))
    words = {i: str(i) for i in range(6906)}
    model = LatentDirichletAllocation(20, learning_method="online", max_iter=10, batch_size=154,
                                      learning_offset=1024, learning_decay=0.51, random_state=1)
    report(workload, "scikit-learn", lambda: model.fit(counts))
    report(workload, "gensim", lambda: LdaModel(corpus, 20, words, chunksize=154, passes=10, offset=1024,
                                                decay=0.51, iterations=100, eval_every=None, random_state=1))
    spark_lda(workload, path, k=20, maxIter=200, optimizer="online")


def word_count(workload):
    from pyspark.sql.functions import explode, split

    path = str(FOLDER / "words.txt")
    lines = spark().sparkContext.textFile(path, CORES)
    report(workload, "pyspark-rdd", lambda: lines.flatMap(str.split).map(lambda w: (w, 1)).reduceByKey(add).collect())
    report(workload, "spark-sql",
           lambda: spark().read.text(path).select(explode(split("value", " "))).groupBy("col").count().count())


def load_ratings(workload):
    """Summing each column makes Spark parse it; a count alone would not."""
    path, schema = str(FOLDER / "ratings.csv"), "user long, item long, rating double"
    report(workload, "spark", lambda: spark().read.csv(path, schema, header=True).groupBy().sum().collect())


def map_filter_sum(workload):
    numbers = spark().sparkContext.range(50_000_000, numSlices=CORES)
    report(workload, "pyspark-rdd", lambda: numbers.map(lambda x: x * x % 7).filter(lambda x: x > 1).reduce(add))


WORKLOADS = {
    "lda-sample": lambda w: spark_lda(w, DATA / "spark/sample_lda_libsvm_data.txt", k=10, maxIter=100, optimizer="em"),
    "lda-em": lambda w: spark_lda(w, FOLDER / "kos-train.libsvm", k=20, maxIter=50, optimizer="em"),
    "lda-online": lda_online,
    "als-explicit": lambda w: spark_als(w, rank=10, maxIter=10),
    "als-implicit": lambda w: spark_als(w, rank=64, maxIter=5, implicitPrefs=True),
    "load-ratings": load_ratings,
    "word-count": word_count,
    "map-filter-sum": map_filter_sum,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or WORKLOADS:
        if name in WORKLOADS:
            WORKLOADS[name](name)
