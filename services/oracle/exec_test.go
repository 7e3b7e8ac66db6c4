package oracle_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/exec"
	"github.com/akin/akin/services/oracle/question"
)

const programFlag = "-be-a-labeler"

// actAsProgram turns the test binary into an exec: labeler, which misbehaves in the named way at its fourth question.
func actAsProgram() {
	if len(os.Args) != 3 || os.Args[1] != programFlag {
		return
	}
	if os.Args[2] == "exit" {
		os.Exit(3)
	}
	in, out := bufio.NewReaderSize(os.Stdin, 1<<20), bufio.NewWriter(os.Stdout)
	var hoard []string
	for n := 1; ; n++ {
		line, err := in.ReadBytes('\n')
		if err != nil {
			fmt.Print(strings.Join(hoard, ""))
			os.Exit(0)
		}
		id, _, _ := strings.Cut(string(line[len(`{"id":`):]), ",")
		reply := `{"id": ` + id + `, "answer": "yes"}` + "\n"
		switch habit := os.Args[2]; {
		case habit == "echo":
			var question struct {
				B struct{ Fields map[string]string }
			}
			_ = json.Unmarshal(line, &question)
			text, _ := json.Marshal(map[string]any{"id": id, "shared": 2, "labeler": question.B.Fields["text"]})
			reply = string(text) + "\r\n\n"
		case habit == "group":
			var question struct {
				Items []struct{ ID string }
				Names []string
			}
			_ = json.Unmarshal(line, &question)
			reply = fmt.Sprintf(`{"id": %s, "groups": [{"items": [%q, "x1"], "name": %q}]}`+"\n", id, question.Items[0].ID, strings.Join(question.Names, ""))
		case habit == "hoard" && n >= 4:
			hoard, reply = append(hoard, reply), ""
		case habit == "die" && n == 4:
			_ = out.Flush()
			os.Exit(7)
		case habit == "flood" && n == 4:
			reply = strings.Repeat("x", 2<<20)
		case habit != "behave" && habit != "hoard" && n == 4:
			reply = habit + "\n"
		}
		if _, _ = out.WriteString(reply); in.Buffered() == 0 {
			_ = out.Flush()
		}
	}
}

func program(t testing.TB, habit string) labeler.Labeler {
	l, err := exec.New(fmt.Sprintf("'%s' %s '%s'", os.Args[0], programFlag, habit), os.Stderr, 0)
	must(t, err)
	return l
}

func TestAProgramGetsItemsAsTheyAre(t *testing.T) {
	s, text := serve(t, "", oracle.Config{}), `"é" \ <b> 😀`
	_, err := s.put(header(), item("a\nb", "two\nlines"), item("007", text))
	must(t, err)
	equal(t, s.answerWith(program(t, "echo"), &oraclev1.AskStart{}, star(1, 1)...)[0].Shared, 2)
	equal(t, s.answers(), []string{"a\nb 007 COUNT " + text})
}

func TestAProgramIsReadWhileItIsWrittenTo(t *testing.T) {
	for _, window := range []int32{1, 64, 20_000} {
		n := min(20_000, 50*window)
		s := serve(t, "", oracle.Config{}).with(int(n) + 1)
		equal(t, len(s.answerWith(program(t, "behave"), &oraclev1.AskStart{InFlight: window}, star(1, n)...)), int(n))
	}
}

func TestABrokenProgramLosesNoAnswer(t *testing.T) {
	for habit, want := range map[string]struct {
		phrase  string
		answers int
	}{
		"die":                          {"stopped (exit status 7) after 3 lines", 3},
		"flood":                        {"line 4 from the labeler is longer", 3},
		"Loading...":                   {`line 4 from the labeler, "Loading...", is no answer: it is not a JSON`, 5},
		`{"id": 99, "answer": "no"}`:   {`"id" is unknown`, 5},
		`{"id": 1, "answer": "no"}`:    {"answered already", 5},
		`{"id": 7, "answer": "later"}`: {`needs an "answer"`, 5},
	} {
		s := serve(t, "", oracle.Config{}).with(7)
		wait := s.attach(program(t, habit))
		s.ask(&oraclev1.AskStart{}, star(1, 6)...)
		refused(t, wait(), codes.Unknown, want.phrase)
		equal(t, len(s.answers()), want.answers)
	}
}

func TestAnswersThatComeAfterTheEndAreKept(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(7)
	wait := s.attach(program(t, "hoard"))
	solver := s.ask(&oraclev1.AskStart{}, star(1, 6)...)
	solver.await(3)
	solver.finish()
	must(t, wait())
	equal(t, len(s.answers()), 6)
}

func TestQuestionsThatAProgramNeverReadAreRefunded(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3001)
	wait := s.attach(program(t, "exit"))
	s.ask(budget(3000), star(1, 3000)...)
	refused(t, wait(), codes.Unknown, "exit status 3")
	equal(t, s.ledger().GetSpent().GetQuestions(), 0)
}

func TestAProgramThatHoldsItsAnswersBackTimesOut(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(7)
	l, err := exec.New(fmt.Sprintf(`"%s" %s hoard`, os.Args[0], programFlag), os.Stderr, 50*time.Millisecond)
	must(t, err)
	wait := s.attach(l)
	s.ask(&oraclev1.AskStart{}, star(1, 6)...)
	refused(t, wait(), codes.Unknown, "must flush its output")
}

func TestACommandIsCheckedBeforeAnythingIsAsked(t *testing.T) {
	for command, phrase := range map[string]string{
		" ": "needs a command", "label 'unclosed": "quotes", filepath.Join(t.TempDir(), "missing"): "cannot run",
	} {
		_, err := exec.New(command, nil, 0)
		refused(t, err, codes.InvalidArgument, phrase)
	}
}

func TestAProgramsMalformedSetAnswerLosesNoOther(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(5)
	wait := s.attach(program(t, "group"))
	s.ask(&oraclev1.AskStart{}).askSets(newNamedSet(), newSet(3, 4), newSet(4, 1))
	refused(t, wait(), codes.Unknown, fmt.Sprintf(`question %d: group 1 has the item "x1", which is not in the question`, question.GetSetID(1)))
	name := "exec:" + filepath.Base(os.Args[0])
	equal(t, s.listSetAnswers(), []string{name + ": [x2 x0 x1] Refunds[x2 x1]", name + ": [x4 x1] [x4 x1]"})
}
