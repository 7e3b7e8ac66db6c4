package simulate

import (
	"reflect"
	"testing"
)

var validQueries = map[string]Noise{
	"":                        {},
	"counts":                  {Counts: true},
	"flip=0.1&fresh":          {FalseNo: 0.1, FalseYes: 0.1, Fresh: true},
	"yes=0.75,0.5":            {FalseNo: 0.25, FalseYes: 0.5},
	"sigma=0.5&unsure=0.2":    {Sigma: 0.5, Unsure: 0.2},
	"crowd=0,0.3&hard=0.1,.4": {Crowd: []float64{0, 0.3}, HardFraction: 0.1, HardError: 0.4},

	"similar=0.9,0.4&families=3,0.5": {Similar: &Rates{0.9, 0.4}, FamilySize: 3, FamilyYes: 0.5},
	"drift=1e3,0.8,0.2":              {Drift: &Drift{1000, Rates{0.8, 0.2}}},
	"flip=0.1&cluster-effect=0.3&item-effect=0.2&pair-effect=0.1&workers=9,0.05": {
		FalseNo: 0.1, FalseYes: 0.1, Workers: 9, Effects: Effects{Cluster: 0.3, Item: 0.2, Pair: 0.1, Worker: 0.05},
	},
}

func TestParseNoise(t *testing.T) {
	for query, expected := range validQueries {
		if actual, err := ParseNoise(query); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%q gave %+v, %v", query, actual, err)
		}
	}
	for _, query := range []string{
		"flip", "flip=2", "flip=NaN", "flip=0,1", "flop=0.1", "yes=0.7", "counts=0", "flip=0.1&yes=0.7,0.3", "sigma=-1", "crowd",
		"similar=0.9", "similar=2,0", "counts&similar=1,0", "families=1,0.5", "families=2.5,0.5", "families=NaN,0.5", "counts&families=2,0.5",
		"item-effect=0.2", "flip=0.1&item-effect=-0.1", "flip=0.1&item-effect=NaN", "flip=0.1&item-effect=0.5&cluster-effect=0.5",
		"workers=0,0", "workers=1e6,0", "crowd=0.1&workers=2,0", "drift=-1,1,0", "drift=5,1,7", "sigma=1&drift=5,1,0",
	} {
		if actual, err := ParseNoise(query); err == nil {
			t.Errorf("%q gave %+v", query, actual)
		}
	}
}

func FuzzParseNoise(f *testing.F) {
	for query := range validQueries {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		noise, err := ParseNoise(query)
		if probability := noise.YesProbability(1); err == nil && !(probability >= 0 && probability <= 1) {
			t.Fatalf("the probability of a yes is %v", probability)
		}
	})
}
