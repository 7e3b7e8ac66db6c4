package spec

import (
	"path/filepath"

	"go.yaml.in/yaml/v3"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/grid"
)

func (r *reader) truth(node *yaml.Node) (*benchv1.Truth, error) {
	truth := &benchv1.Truth{}
	err := keys{
		"uniform": func(value *yaml.Node) error {
			model := &benchv1.Uniform{Memberships: 1}
			truth.Model = &benchv1.Truth_Uniform{Uniform: model}
			return keys{"items": &model.Items, "clusters": &model.Clusters, "memberships": &model.Memberships}.read(value)
		},
		"iid": func(value *yaml.Node) error {
			model := &benchv1.Independent{}
			truth.Model = &benchv1.Truth_Iid{Iid: model}
			return keys{"items": &model.Items, "clusters": &model.Clusters, "p": &model.P}.read(value)
		},
		"planted": func(value *yaml.Node) error {
			model := &benchv1.Planted{Sizes: make([]int32, len(list(value)))}
			truth.Model = &benchv1.Truth_Planted{Planted: model}
			for i, size := range list(value) {
				if err := store("a planted size", size, &model.Sizes[i]); err != nil {
					return err
				}
			}
			return nil
		},
		"generated": func(value *yaml.Node) error {
			name, err := r.generateData(value)
			truth.Model = &benchv1.Truth_Data{Data: name}
			return err
		},
		"data": func(value *yaml.Node) error {
			truth.Model = &benchv1.Truth_Data{Data: value.Value}
			return at(value, r.loadData(value.Value))
		},
	}.read(node)
	if err != nil {
		return nil, err
	}
	if len(node.Content) > 2 {
		return nil, errorAt(node.Content[2], "a truth is of one kind: to try several, put them in a list")
	}
	return truth, at(node, grid.CheckTruth(truth, r.experiment.GetDataSets()))
}

// loadData reads items.csv and truth.csv from a folder. The ids are left behind, as they often give the order away.
func (r *reader) loadData(name string) error {
	if r.experiment.GetDataSets()[name] != nil {
		return nil
	}
	folder := filepath.FromSlash(name)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(r.folder, folder)
	}
	items, err := files.ReadItems(filepath.Join(folder, "items.csv"), files.ItemOptions{})
	if err != nil {
		return err
	}
	truth, err := files.ReadMemberships(filepath.Join(folder, "truth.csv"), table.Options{})
	if err != nil {
		return err
	}
	rows, err := truth.Align(items.IDs)
	if err != nil {
		return err
	}
	data := &benchv1.DataSet{Columns: items.Columns}
	for i, row := range rows {
		item := &benchv1.DataItem{Clusters: row}
		for _, column := range items.Cells {
			item.Values = append(item.Values, column[i])
		}
		data.Items = append(data.Items, item)
	}
	r.experiment.DataSets[name] = data
	return nil
}

func readLabeler(node *yaml.Node) (string, error) {
	_, err := simulate.ParseNoise(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errorAt(node, `a labeler is text, such as flip=0.1, "yes=0.7,0.3", sigma=0.5 or counts`)
	case err != nil:
		return "", errorAt(node, "labeler %q: %w (inside [ ], put quotes around a labeler with a comma)", node.Value, err)
	}
	return node.Value, nil
}
