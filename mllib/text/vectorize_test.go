package text_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sluice/sluice/engine"
	"github.com/sluice/sluice/mllib/als"
	"github.com/sluice/sluice/mllib/internal/mltest"
	"github.com/sluice/sluice/mllib/lda"
	"github.com/sluice/sluice/mllib/text"
)

var corpus = []string{"red fox red hen", "blue Fox", "red red red owl", "hen owl fox café", ""}

// spell gives the terms, and then each document's counts.
func spell(t *testing.T, docs engine.RDD[lda.Document], v *text.Vocabulary) string {
	t.Helper()
	rows, err := docs.Collect()
	if err != nil {
		t.Fatal(err)
	}
	terms := v.Terms()
	spelled := strings.Join(terms, " ")
	for _, doc := range rows {
		spelled += "|"
		for i, term := range doc.Terms {
			spelled += fmt.Sprint(terms[term], doc.Counts[i])
		}
	}
	return spelled
}

func TestVectorize(t *testing.T) {
	sc := mltest.Context(t)
	for want, options := range map[string][]text.Option{
		"red fox hen owl blue café|red2fox1hen1|fox1blue1|red3owl1|fox1hen1owl1café1|": nil,
		"red fox hen|red2fox1hen1|fox1|red3|fox1hen1|":                                 {text.VocabSize(3)},
		"fox|fox1|fox1||fox1|":                     {text.MinDF(0.5)},
		"red hen owl|red1hen1||red1owl1|hen1owl1|": {text.MinDF(2), text.MaxDF(0.4), text.Binary},
		"blue café||blue1||café1|":                 {text.MaxDF(1)},
		"red fox|red2||red3||":                     {text.VocabSize(2), text.MinTF(2)},
		"red fox|red2|fox1|red3||":                 {text.VocabSize(2), text.MinTF(0.5)},
		"hen owl|hen1||owl1|hen1owl1|":             {text.StopWords("RED", " Fox\r"), text.StopWords("cafe\u0301", "blue")},
		"Fox blue café||Fox1blue1||café1|":         {text.Verbatim, text.MaxDF(1)},
	} {
		for _, partitions := range []int{1, 7} {
			texts := engine.Parallelize(sc, corpus, engine.Partitions(partitions))
			docs, v, err := text.Vectorize(texts, options...)
			if err != nil {
				t.Fatal(err)
			}
			for _, got := range []string{spell(t, docs, v), spell(t, v.Transform(texts), v)} {
				if got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			}
		}
	}
}

func TestBadInput(t *testing.T) {
	sc := mltest.Context(t)
	for _, c := range []struct {
		texts  []string
		option text.Option
		want   string
	}{
		{nil, text.Binary, "no documents"},
		{[]string{"", "The, and IT’S"}, text.StopWords(text.English()...), "vocabulary is empty"},
		{[]string{"caf\xe9"}, text.Binary, `"caf\xe9" is not UTF-8`},
		{corpus, nil, "option is nil"},
		{corpus, text.VocabSize(0), "VocabSize is 0"},
		{corpus, text.MinDF(math.NaN()), "MinDF is NaN"},
		{corpus, text.MinTF(-1), "MinTF is -1"},
		{corpus, text.MaxDF(0.1), "MaxDF for at most 0.5"},
	} {
		_, _, err := text.Vectorize(engine.Parallelize(sc, c.texts), c.option)
		mltest.WantError(t, err, c.want)
	}
	_, _, _, err := text.IndexRatings(engine.EmptyRDD[text.Rating](sc))
	mltest.WantError(t, err, "no ids")
	mltest.WantPersisted(t, sc)
}

func TestContextCoversOnlyTheCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	texts := engine.Parallelize(mltest.Context(t), corpus).WithContext(ctx)
	docs, _, err := text.Vectorize(texts)
	cancel()
	if n, later := docs.Count(); err != nil || later != nil || n != 5 {
		t.Errorf("%d documents, and errors %v and %v", n, err, later)
	}
	if _, _, err := text.Vectorize(texts); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want context.Canceled", err)
	}
}

func TestInputIsReadOnceAndNothingIsLeft(t *testing.T) {
	sc, reads := mltest.Context(t), engine.Accumulator(0)
	lines := engine.Map(sc.TextFile(mltest.File(t, "texts", "ann tea\nbob cake\nann cake\n")), func(line string) string {
		reads.Add(1)
		return line
	})
	docs, _, err := text.Vectorize(lines)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := lda.Fit(docs, lda.K(2), lda.MaxIter(2)); err != nil {
		t.Fatal(err)
	}
	ratings, _, _, err := text.IndexRatings(engine.Map(sc.TextFile(mltest.File(t, "ratings", "ann tea\nbob cake\n")), func(line string) text.Rating {
		reads.Add(1)
		user, product, _ := strings.Cut(line, " ")
		return text.Rating{User: user, Product: product, Rating: 1}
	}))
	if err != nil {
		t.Fatal(err)
	}
	model, err := als.Fit(ratings, als.MaxIter(1), als.Blocks(1, 1))
	if err != nil {
		t.Fatal(err)
	}
	model.Unpersist()
	mltest.WantPersisted(t, sc)
	if findings := sc.Diagnose(); len(findings) > 0 || reads.Value() != 5 {
		t.Errorf("read %d lines, want 5; findings: %v", reads.Value(), findings)
	}
}
