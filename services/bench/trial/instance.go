package trial

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// shuffleStream keeps a data set's order apart from the draws of a solver that has the same seed.
const shuffleStream = 0x73687566666c65

// instance is a trial's items with their true clusters. An item's id is its place, which says nothing of them.
type instance struct {
	items *files.Items
	truth [][]int32
}

func draw(truth *benchv1.Truth, data *benchv1.DataSet, seed uint64) instance {
	drawn := instance{items: &files.Items{Columns: data.GetColumns(), Cells: make([][]string, len(data.GetColumns()))}}
	switch model := truth.GetModel().(type) {
	case *benchv1.Truth_Uniform:
		u := model.Uniform
		drawn.truth = simulate.Uniform(int(u.GetItems()), int(u.GetClusters()), int(u.GetMemberships()), seed)
	case *benchv1.Truth_Iid:
		drawn.truth = simulate.IID(int(model.Iid.GetItems()), int(model.Iid.GetClusters()), model.Iid.GetP(), seed)
	case *benchv1.Truth_Planted:
		var sizes []int
		for _, size := range model.Planted.GetSizes() {
			sizes = append(sizes, int(size))
		}
		drawn.truth = simulate.Planted(sizes, seed)
	case *benchv1.Truth_Data:
		for _, i := range rand.New(rand.NewPCG(seed, shuffleStream)).Perm(len(data.GetItems())) {
			item := data.GetItems()[i]
			drawn.truth = append(drawn.truth, item.GetClusters())
			for column, value := range item.GetValues() {
				drawn.items.Cells[column] = append(drawn.items.Cells[column], value)
			}
		}
	}
	for i := range drawn.truth {
		drawn.items.IDs = append(drawn.items.IDs, strconv.Itoa(i))
	}
	return drawn
}

func (in instance) buildSimulation(setup *benchv1.Setup) *oraclev1.Simulation {
	simulation := &oraclev1.Simulation{Noise: setup.GetLabeler(), Clusters: slices.Concat(in.truth...)}
	if setup.GetReviewer() != "" {
		simulation.ReviewerNoise = new(setup.GetReviewer())
	}
	for _, row := range in.truth {
		simulation.Memberships = append(simulation.Memberships, int32(len(row)))
	}
	return simulation
}

// settings are those of the setup, over the facts that it says to tell.
func (in instance) settings(setup *benchv1.Setup, seed int32) (*solverv1.Settings, error) {
	noise, err := simulate.ParseNoise(setup.GetLabeler())
	if err != nil {
		return nil, err
	}
	settings := &solverv1.Settings{Params: map[string]string{}}
	for _, fact := range setup.GetTell() {
		switch iid := setup.GetTruth().GetIid(); {
		case fact == benchv1.Fact_FACT_CLUSTERS:
			settings.Clusters = cmp.Or(iid.GetClusters(), setup.GetTruth().GetUniform().GetClusters(), int32(membership.Clusters(in.truth)))
		case fact == benchv1.Fact_FACT_MEMBERSHIPS && iid != nil:
			settings.Params["p"] = strconv.FormatFloat(iid.GetP(), 'g', -1, 64)
		case fact == benchv1.Fact_FACT_MEMBERSHIPS:
			bySize := func(a, b []int32) int { return len(a) - len(b) }
			settings.MinMemberships = int32(len(slices.MinFunc(in.truth, bySize)))
			settings.MaxMemberships = int32(len(slices.MaxFunc(in.truth, bySize)))
		case noise.Sigma > 0:
			settings.Params["sigma"] = strconv.FormatFloat(noise.Sigma, 'g', -1, 64)
		case !noise.Counts:
			settings.YesRates = &solverv1.YesRates{Same: noise.YesProbability(1), Different: noise.YesProbability(0)}
		}
	}
	if given := setup.GetSettings(); given != nil {
		if given.GetYesRates() != nil {
			settings.YesRates = nil
		}
		proto.Merge(settings, given)
	}
	// No trial may reach a labeler that costs money.
	settings.Labeler, settings.Reviewer, settings.HasReviewer = "", "", setup.GetReviewer() != ""
	settings.Seed, settings.Caps = uint64(seed), &oraclev1.Caps{Budget: new(setup.GetBudget()), ReviewBudget: new(setup.GetReviewBudget())}
	return settings, nil
}
