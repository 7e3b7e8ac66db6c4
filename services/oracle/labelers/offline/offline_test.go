package offline

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
)

func TestARoundWithASetIsATableOfSets(t *testing.T) {
	path, writtenCount := filepath.Join(t.TempDir(), "round.csv"), 0
	sets := []answer.Set{
		{Items: []int32{0, 1}, Names: []string{"fees", "#~abc", "#~def login"}},
		{Items: []int32{2}, Names: []string{"#~abc"}},
	}
	l := Labeler{Path: path, Written: func(questionCount int) { writtenCount = questionCount }}
	if err := labelertest.New(t, "zero", "=one", "two").AskMixed(l, []answer.Pair{{A: 0, B: 2}}, sets).Finish(); !errors.Is(err, labeler.ErrDeferred) {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	labelertest.Must(t, err)
	const expected = "\ufeff" + `question,id,group,name,labeler,listed_names,item_text
1,item-0,?,,,"[""fees"",""login""]",zero
1,item-1,?,,,,'=one
2,item-0,?,,,,zero
2,item-2,?,,,,two
`
	if string(content) != expected || writtenCount != 2 {
		t.Errorf("%d questions were written as\n%q", writtenCount, content)
	}
}
