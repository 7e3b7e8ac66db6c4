package files

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Each stored run has the items that the first release read from the file, which detection now reads differently.
func TestAFileIsReadAsItsStoredRunReadIt(t *testing.T) {
	numbered := func(columns []string, cells ...[]string) *Items {
		return &Items{IDs: []string{"1", "2"}, Numbered: true, Columns: columns, Cells: cells}
	}
	named := func(column string, cells ...string) *Items {
		return &Items{IDs: []string{"x", "y"}, Columns: []string{column}, Cells: [][]string{cells}}
	}
	for name, c := range map[string]struct {
		content string
		stored  *Items
	}{
		"key.csv":     {"Ticket ID,text\nT1,tea\nT2,rum\n", numbered([]string{"Ticket ID", "text"}, []string{"T1", "T2"}, []string{"tea", "rum"})},
		"header.csv":  {"% done,task\n5%,plan\n6%,write\n7%,ship\n", numbered([]string{"5%", "plan"}, []string{"6%", "7%"}, []string{"write", "ship"})},
		"refused.csv": {"n,m,,\np,q,r,s\n1,,,2\n3,,,4\n", numbered([]string{"p", "q", "r", "s"}, []string{"1", "3"}, []string{"", ""}, []string{"", ""}, []string{"2", "4"})},
		"table.txt":   {"Title\tYear\nCuts\t2001\n", numbered([]string{"text"}, []string{"Title\tYear", "Cuts\t2001"})},
		"nested.json": {`[{"id":"x","data":{"n": 1}},{"id":"y","data":{"n": 2}}]`, named("data", `{"n": 1}`, `{"n": 2}`)},
		"array.json":  {`[{"id":"x","tags":["\u00e9", 1]},{"id":"y","tags":[]}]`, named("tags", `["\u00e9", 1]`, "[]")},
		"quotes.tsv":  {"id\ttext\nx\t\"I said\nw\ta 27\"\ny\tbye\n", named("text", "I said\nw\ta 27", "bye")},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeTestFile(t, name, c.content)
			ignoreSource := cmpopts.IgnoreFields(Items{}, "Directory", "IDColumn")
			readForRun := func(stored *Items) (*Items, error) {
				return ReadItems(path, ItemOptions{Stored: &StoredRun{stored.Columns, func() (*Items, error) { return stored, nil }}})
			}
			resumed, err := readForRun(c.stored)
			if diff := cmp.Diff(c.stored, resumed, ignoreSource); err != nil || diff != "" {
				t.Errorf("%v (-expected +got)\n%s", err, diff)
			}

			detected, err := ReadItems(path, ItemOptions{})
			if cmp.Equal(detected, c.stored, ignoreSource) {
				t.Fatal("detection finds the stored items, so the case tests nothing")
			}
			if err != nil {
				return
			}
			for _, stored := range []*Items{detected, named("text", "another", "file")} {
				if got, err := readForRun(stored); err != nil || len(got.IDs) != len(detected.IDs) || !cmp.Equal(got.Cells, detected.Cells) {
					t.Errorf("for a run of %+v: got %+v, %v, expected %+v", stored, got, err, detected)
				}
			}
		})
	}
}
