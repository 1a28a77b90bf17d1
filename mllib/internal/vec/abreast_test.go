package vec

import (
	"math/rand/v2"
	"testing"
)

func TestAbreastAgreesWithDoublePrecision(t *testing.T) {
	const ridge = 0.5
	random := rand.New(rand.NewPCG(1, 2))
	for k := 1; k <= narrowWidth; k++ {
		abreast, problems := NewAbreast(k), make([]*Terms, AbreastProblems-k+1)
		for p := range problems {
			problems[p] = randomTerms(random, 1+random.IntN(1+p*p), k, 40)
			abreast.Pose(p, problems[p], ridge)
		}
		abreast.Solve(len(problems))
		for p, terms := range problems {
			for i := range terms.Weights {
				terms.Weights[i] = 1
			}
			normal, got, want, wantGain := NewNormal(k), make([]float32, k), make([]float32, k), 0.0
			normal.Add(terms)
			gain, ok := abreast.Result(p, got)
			if !ok || !normal.Solve(want, ridge) {
				t.Fatalf("problem %d in %d unknowns was not solved", p, k)
			}
			for i, v := range want {
				wantGain += normal.B[i] * float64(v)
			}
			wantSameSums(t, "the solution", got, want, 1e-4)
			wantSameSums(t, "the gain", []float64{gain}, []float64{wantGain}, 1e-3)
		}
	}
}

func TestASingularProblemSpoilsNoOther(t *testing.T) {
	random, abreast, x := rand.New(rand.NewPCG(1, 2)), NewAbreast(4), make([]float32, 4)
	abreast.Pose(0, randomTerms(random, 2, 4, 40), 0)
	abreast.Pose(1, randomTerms(random, 30, 4, 40), 0)
	abreast.Solve(2)
	_, singular := abreast.Result(0, x)
	if gain, regular := abreast.Result(1, x); singular || !regular || !(gain > 0) {
		t.Errorf("solved: the singular problem %v, and the regular one %v with the gain %v", singular, regular, gain)
	}
}
