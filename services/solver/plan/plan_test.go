package plan

import (
	"math"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/published/disjoint"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
)

func bounds(t *testing.T, request *solverv1.PlanRequest) *solverv1.PlanResponse {
	t.Helper()
	request.SkipSimulation = true
	plan, err := Plan(t.Context(), request, nil)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func h(x float64) float64 { return -x*math.Log2(x) - (1-x)*math.Log2(1-x) }

func TestLowerBoundsAreThePrintedOnes(t *testing.T) {
	star := func(p, q float64) float64 { return (1-p)*q + p*(1-q) }
	tail := func(x float64) float64 { return math.Erfc(x/math.Sqrt2) / 2 }
	uniformBits, iidBits := 8000*(math.Log2(28)/8-0.05), 8000*(h(0.25)-0.05)
	dithered := h((15*tail(0)+12*tail(2)+tail(4))/28) - (15*h(tail(0))+12*h(tail(2))+h(tail(4)))/28
	for source, c := range map[string]struct {
		request *solverv1.PlanRequest
		want    float64
	}{
		"Theorem 7, eq. 104": {&solverv1.PlanRequest{P: 0.25, Counts: true}, iidBits / math.Log2(9)},
		"Theorem 7, eq. 105": {&solverv1.PlanRequest{P: 0.25, YesSame: 0.9, YesDifferent: 0.1}, iidBits / (h(star(0.1, 1-math.Pow(15./16, 8))) - h(0.1))},
		"Theorem 8, eq. 107": {&solverv1.PlanRequest{Memberships: 2, Counts: true}, uniformBits / math.Log2(3)},
		"Theorem 8, eq. 108": {&solverv1.PlanRequest{Memberships: 2, YesSame: 0.9, YesDifferent: 0.1}, uniformBits / (h(star(0.1, 15./28)) - h(0.1))},
		"Theorem 8, eq. 109": {&solverv1.PlanRequest{Memberships: 2, Sigma: 0.5}, uniformBits / dithered},
	} {
		c.request.Items, c.request.Clusters = 1000, 8
		if got := bounds(t, c.request).Lower[0]; got.Source != source || got.Questions != math.Ceil(c.want) {
			t.Errorf("got %v, want %s with %.1f", got, source, c.want)
		}
	}
}

func TestCapacityIsTheMostInformationOverAllInputs(t *testing.T) {
	for _, noise := range []simulate.Noise{{}, simulate.Flip(0.1), simulate.YesRates(0.7, 0.1), simulate.YesRates(1, 0.5), {Sigma: 0.5}} {
		low, high, most := noise.YesProbability(0), noise.YesProbability(2), 0.0
		for share := 0.0; share < 1; share += 1e-4 {
			most = max(most, coinBits(low+share*(high-low))-share*coinBits(high)-(1-share)*coinBits(low))
		}
		if got := (problem{perItem: 2, noise: noise}).capacity(); math.Abs(got-most) > 1e-6 {
			t.Errorf("%+v: capacity %v, want %v", noise, got, most)
		}
	}
}

func TestDirectSampleIsAtLeastTwiceTheClustersPlusOne(t *testing.T) {
	estimate := bounds(t, &solverv1.PlanRequest{Items: 500, Clusters: 14, P: 0.5, Counts: true}).Sufficient[0]
	if estimate.Algorithm != "direct" || estimate.Sample != 29 || estimate.Questions != 29*28/2+14*(500-29) {
		t.Errorf("got %v, expected a sample of 29", estimate)
	}
}

func TestPlanOfThePapersExample(t *testing.T) {
	plan := bounds(t, &solverv1.PlanRequest{Items: 100_000, Clusters: 8, Memberships: 2, Price: 0.01})
	sample := math.Ceil(2*28*28*math.Log(2e15)/16 + 2)
	if got, want := plan.Sufficient[0], sample*(sample-1)/2+sample*(100_000-sample); got.Sample != sample || got.Questions != want || got.Cost != want*0.01 {
		t.Errorf("got %v, want a sample of %v and %v questions", got, sample, want)
	}
	var names []string
	for _, estimate := range plan.Sufficient {
		names = append(names, estimate.Algorithm)
	}
	if !slices.Equal(names, []string{"triangles", "triangles-blind", "cliques"}) {
		t.Errorf("methods %v", names)
	}
	if want := math.Ceil(100_000*math.Log2(28) - math.Log2(40320)); plan.Floor.Questions != want {
		t.Errorf("floor %v, want %v", plan.Floor.Questions, want)
	}
}

func TestExtrapolationIsExactForALinearMethod(t *testing.T) {
	plan, err := Plan(t.Context(), &solverv1.PlanRequest{Items: 1_000_000, Clusters: 5, Memberships: 1}, disjoint.New)
	// disjoint asks each item against 5 representatives, and its sample costs half a question an item.
	if err != nil || math.Abs(plan.Adaptive.Questions/5.5e6-1) > 0.02 {
		t.Errorf("got %v and %v, want about 5.5 million questions", plan.GetAdaptive(), err)
	}
}

func TestRefusesImpossibleRequests(t *testing.T) {
	for _, change := range []*solverv1.PlanRequest{
		{Items: -1}, {Items: 6_000_000}, {Clusters: 1}, {Clusters: 5000}, {Memberships: 8}, {Memberships: -1}, {P: 0.2},
		{YesSame: 0.5, YesDifferent: 0.5}, {YesSame: 2}, {Sigma: math.NaN()}, {Sigma: 1, Counts: true}, {Confidence: 1}, {Price: -1},
	} {
		request := &solverv1.PlanRequest{Items: 100, Clusters: 8, Memberships: 2}
		proto.Merge(request, change)
		if _, err := Plan(t.Context(), request, nil); !rpc.IsUsage(err) {
			t.Errorf("%v: got %v", change, err)
		}
	}
}
