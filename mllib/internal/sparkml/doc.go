// Package sparkml writes and reads the folders that Spark ML saves models in.
//
// # The format, version 2
//
// metadata/part-00000.txt is one line of JSON with Spark's class, timestamp, sparkVersion, uid, paramMap,
// defaultParamMap and, for ALS, rank. Each table is a folder with part-00000.snappy.parquet and an empty _SUCCESS. An
// ALS table has a part for each block. Spark ignores the tables that have a star:
//
//	ALS         userFactors, itemFactors   id int32; features, a list of float32
//	            *rated, with SaveRated     user int64; items, a list of int64
//	            *userCounts, *itemCounts   id int64; ratings int64
//	            *itemNames                 id int64; name
//	LDA         data                       vocabSize, topicsMatrix, docConcentration, topicConcentration, gammaShape
//	            *words                     words, a list of strings
//	Vocabulary  data                       vocabulary, a list of strings
//	Ids         data                       labelsArray, a list of one list of strings
//
// If an id needs it, those of the factors are int64 too, and the class is sluice.ALSModelWith64BitIds.
//
// Spark also ignores the metadata's key "sluice". It holds the version, the checksums, which are the CRC-32 (IEEE) of
// each Parquet file by its path, and under "model":
//
//   - ALS: maxIter, regParam, alpha, implicitPrefs, nonnegative, seed, numUserBlocks, numItemBlocks, loss, biases, mean
//     and popularity; rated, counts and names, true if those tables exist; foreign, true if Spark fitted the model.
//   - LDA: likelihoodHistory; training, EM's log likelihood and log prior; words, true if that table exists; converge,
//     true for a fit with no schedule.
//   - A vocabulary: verbatim, stopWords, minLength, noNumbers and pairs.
//
// Scores are written as strings, since JSON has no infinity. Partitioners affect only training and are not saved.
//
// Version 1 has no tables of counts or names, so an ALS model's counts then come from rated. The folder testdata holds
// models of each version.
package sparkml
