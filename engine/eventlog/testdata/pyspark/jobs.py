"""Runs small PySpark jobs, each with an event log of its own in the folder given.

A line marked with a kind of finding is where that job's planted mistake shows in its log. The other jobs have none.
"""
import os, sys
from pyspark import TaskContext
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession


def pairs(spark):
    return spark.sparkContext.textFile(__file__, 2).map(lambda line: (len(line), line))


def surveys(spark):
    pairs(spark).sortByKey().collect()
    pairs(spark).zipWithIndex().collect()
    pairs(spark).takeSample(False, 3, 1)
    some = pairs(spark)
    some.take(10_000)
    some.isEmpty()
    some.collect()
    pairs(spark).toDF().orderBy("_1").collect()
    pairs(spark).toDF().orderBy("_1").rdd.count()


def shapes(spark):
    pairs(spark).union(pairs(spark)).coalesce(3).count()
    pairs(spark).cartesian(pairs(spark)).count()
    pairs(spark).join(pairs(spark)).count()
    saved = pairs(spark).cache()
    spark.sparkContext.setCheckpointDir(os.path.join(sys.argv[1], "checkpoints"))
    saved.checkpoint()
    saved.count()
    saved.unpersist(True)
    saved.count()
    saved.count()


def fail_once(pair):
    if TaskContext.get().attemptNumber() == 0:
        raise ValueError("the first attempt fails")
    return pair


def retries(spark):
    some = pairs(spark).cache()
    some.map(fail_once).count()
    some.collect()
    some.unpersist(True)


def twice(spark):
    some = pairs(spark)
    some.count()  # missing-persist
    some.count()


def thrash(spark):
    large = pairs(spark).map(lambda _: os.urandom(80_000)).cache()
    for _ in range(4):
        large.count()  # eviction-thrash


def thrash_sized(spark):
    thrash(spark)


def frames(spark):
    sums = spark.range(0, 2000, 1, 2).selectExpr("id % 7 as k", "id").groupBy("k").sum()
    sums.union(sums).join(sums, "k").collect()
    sums.cache().show()
    sums.count()
    sums.unpersist(True)
    for column in "id + 1", "id * id", "string(id)":
        spark.range(10).selectExpr(column).cache().count()


def frame_once(spark):
    frame = spark.range(0, 2000, 1, 2).selectExpr("id % 7 as k").cache()
    frame.collect()  # unnecessary-persist
    frame.unpersist(True)


def frame_leak(spark):
    for n in range(3):
        frame = spark.range(0, 2000, 1, 2).selectExpr(f"id % 7 + {n} as k").cache()
        frame.count()
        frame.collect()  # missing-unpersist


def kmeans(spark):
    points = VectorAssembler(inputCols=["id"], outputCol="features").transform(spark.range(0, 200, 1, 2))
    KMeans(k=2, maxIter=2).fit(points)


for job in surveys, shapes, retries, twice, thrash, thrash_sized, frames, frame_once, frame_leak, kmeans:
    folder = os.path.abspath(os.path.join(sys.argv[1], job.__name__))
    os.makedirs(folder)
    spark = SparkSession.builder.master("local[2,2]").appName(job.__name__).config(map={
        "spark.eventLog.enabled": True, "spark.eventLog.dir": folder, "spark.eventLog.rolling.enabled": False,
        "spark.eventLog.compress": False, "spark.eventLog.logBlockUpdates.enabled": job is thrash_sized,
        "spark.memory.fraction": 0.01 if job in (thrash, thrash_sized) else 0.6, "spark.sql.shuffle.partitions": 2,
        "spark.ui.enabled": False, "spark.driver.host": "127.0.0.1", "spark.log.level": "OFF",
    }).getOrCreate()
    job(spark)
    spark.stop()
