"""Refines scores for eight rounds. With --fixed, each round releases the one before."""
import sys
from pyspark import SparkContext

sc = SparkContext.getOrCreate()
scores = sc.parallelize(range(200_000), 2).map(float)
for _ in range(8):
    previous, scores = scores, scores.map(lambda s: 0.15 + 0.85 * s).cache()
    scores.sum()
    if "--fixed" in sys.argv and previous.is_cached:
        previous.unpersist(blocking=True)
sc.stop()
