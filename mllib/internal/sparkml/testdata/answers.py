"""Loads the models in a folder with Spark, and writes its answers there as answers.json."""

import json
import os
import sys

from pyspark.ml.clustering import LocalLDAModel
from pyspark.ml.feature import CountVectorizerModel, StringIndexerModel
from pyspark.ml.linalg import Vectors
from pyspark.ml.recommendation import ALSModel
from pyspark.sql import SparkSession

os.chdir(sys.argv[1])
with open("questions.json", encoding="utf-8") as file:
    questions = json.load(file)

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.local.dir", os.getcwd())
    .getOrCreate()
)
answers = {}

pairs = spark.createDataFrame(questions["Pairs"], "user int, item int")
answers["Predictions"] = [
    {"User": row.user, "Product": row.item, "Rating": row.prediction}
    for row in ALSModel.load("als").transform(pairs).collect()
]
biased = ALSModel.load("als-named")
pairs = spark.createDataFrame([(user, item) for user in range(6) for item in range(5)], "user int, item int")
answers["Biased"] = [{"User": row.user, "Product": row.item, "Rating": row.prediction} for row in biased.transform(pairs).collect()]
answers["Recommended"] = [
    {"User": row.user, "Product": row.recommendations[0].item, "Rating": row.recommendations[0].rating}
    for row in biased.recommendForAllUsers(1).collect()
]
try:
    ALSModel.load("als-wide")
except Exception as error:
    answers["Refusal"] = str(error)

for name in ("lda-em", "lda-online"):
    model = LocalLDAModel.load(name)
    counts = spark.createDataFrame([(Vectors.dense(questions["Counts"]),)], ["features"])
    answers[name] = {
        "Topics": model.topicsMatrix().toArray().flatten().tolist(),
        "Alpha": model.estimatedDocConcentration().toArray().tolist(),
        "Eta": model.getTopicConcentration(),
        "Mixture": model.transform(counts).first().topicDistribution.toArray().tolist(),
    }

vocabulary = CountVectorizerModel.load("vocabulary")
counted = vocabulary.transform(spark.createDataFrame([(questions["Words"],)], "words array<string>")).first().features
answers["Terms"] = vocabulary.vocabulary
answers["Document"] = {"Terms": counted.indices.tolist(), "Counts": counted.values.tolist()}

ids = StringIndexerModel.load("ids")
answers["IDs"] = ids.labels
ids.save("ids-from-spark")

spark.stop()
with open("answers.json", "w", encoding="utf-8") as file:
    json.dump(answers, file)
