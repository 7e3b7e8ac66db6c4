//go:build e2e

package examples

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/services/oracle/labelers/llm/llmtest"
)

var (
	shellBlockPattern = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// solvePattern matches the commands that serve the labeling page unless they have --labeler.
	solvePattern = regexp.MustCompile(`^akin (solve|link) `)
)

// tutorial is a copy of the tutorials' data, with its true clusters.
type tutorial struct {
	t         *testing.T
	directory string
	// clustersByText is keyed by an item's subject, name or image path.
	clustersByID, clustersByText map[string]string
}

func newTutorial(t *testing.T) *tutorial {
	u := &tutorial{t: t, directory: t.TempDir(), clustersByID: map[string]string{}, clustersByText: map[string]string{}}
	for _, name := range []string{"truth.csv", "tickets.csv", "new-tickets.csv", "contacts.csv", "crm.csv", "billing.csv"} {
		content, err := os.ReadFile(filepath.Join("tutorials", name))
		if err != nil {
			t.Fatal(err)
		}
		u.writeFile(name, content)
		for _, row := range u.readRows(name)[1:] {
			if name == "truth.csv" {
				u.clustersByID[row[0]] = row[1]
			} else {
				u.clustersByText[row[1]] = u.clustersByID[row[0]]
			}
		}
	}
	return u
}

func (u *tutorial) writeFile(name string, content []byte) {
	path := filepath.Join(u.directory, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		u.t.Fatal(err)
	}
}

func (u *tutorial) readRows(name string) [][]string {
	content, err := os.ReadFile(filepath.Join(u.directory, name))
	if err != nil {
		u.t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		u.t.Fatal(err)
	}
	return rows
}

// runCommands runs the commands in the sh blocks of a page under docs/tutorials. Each must exit 0.
func (u *tutorial) runCommands(pageName string, environment ...string) {
	page, err := os.ReadFile(filepath.Join("..", "docs", "tutorials", pageName))
	if err != nil {
		u.t.Fatal(err)
	}
	binaryDirectory := u.t.TempDir()
	if err := os.Symlink(akintest.Binary, filepath.Join(binaryDirectory, "akin")); err != nil {
		u.t.Fatal(err)
	}
	environment = append(environment, "PATH="+binaryDirectory, "HOME="+u.directory,
		"XDG_CONFIG_HOME=", "AKIN_TOKEN=", "AKIN_DATA=", "DISPLAY=", "WAYLAND_DISPLAY=")
	for _, block := range shellBlockPattern.FindAllStringSubmatch(string(page), -1) {
		for command := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
			process := akintest.StartProgram(u.t, u.directory, environment, "/bin/sh", "-c", "exec "+command)
			switch {
			case strings.HasPrefix(command, "akin review "):
				u.expectPage(process.Await(`Review the clusters at (\S+)\n`))
				process.Signal(os.Interrupt)
			case solvePattern.MatchString(command) && !strings.Contains(command, "--labeler"):
				u.answerQuestions(process)
			}
			process.Expect(0)
			u.t.Logf("$ %s%s%s", command, process.Stderr(), process.Stdout())
		}
	}
}

// expectPage checks that link serves a page, or a redirect that exchanges its token for a cookie.
func (u *tutorial) expectPage(link string) {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(link)
	if err != nil {
		u.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		u.t.Errorf("GET %s returned %s", link, response.Status)
	}
}

type pageItem struct {
	Key    int32
	Fields []struct{ Value string }
}

type pageQuestion struct {
	ID     string
	A, B   pageItem
	Items  []pageItem
	Listed []struct {
		Name     string
		Examples []pageItem
	}
}

type pageState struct {
	Over      bool
	Refused   string
	Questions []pageQuestion
}

// answerQuestions answers through the labeling page's routes, as two people in turn, until the run stops.
func (u *tutorial) answerQuestions(process *akintest.Process) {
	link := process.Await(`questions at (\S+)\n`)
	postRequest := func(route string, request map[string]any) (state pageState) {
		body, _ := json.Marshal(request)
		response, err := http.Post(link+route, "application/json", bytes.NewReader(body))
		if err != nil {
			// The server stops with the run. The caller checks the exit code.
			return pageState{Over: true}
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusServiceUnavailable {
			return state
		}
		if err := json.NewDecoder(response.Body).Decode(&state); err != nil || state.Refused != "" {
			u.t.Fatalf("POST %s returned %s, refusal %q, decoding error %v", route, response.Status, state.Refused, err)
		}
		return state
	}
	for turn := 0; ; turn++ {
		name := []string{"Ann", "Bob"}[turn%2]
		state := postRequest("next", map[string]any{"name": name, "wait": true})
		if state.Over {
			return
		}
		for _, question := range state.Questions {
			request := u.buildAnswer(question)
			request["name"], request["id"] = name, question.ID
			postRequest("answer", request)
		}
	}
}

// buildAnswer returns the correct answer to question. A new group gets a placeholder name, as on the page.
func (u *tutorial) buildAnswer(question pageQuestion) map[string]any {
	getCluster := func(item pageItem) (cluster string) {
		for _, field := range item.Fields {
			cluster = cmp.Or(cluster, u.clustersByText[field.Value])
		}
		return cluster
	}
	if len(question.Items) == 0 {
		if getCluster(question.A) == getCluster(question.B) {
			return map[string]any{"answer": "yes"}
		}
		return map[string]any{"answer": "no"}
	}
	listedNames, keysByCluster := map[string]string{}, map[string][]int32{}
	for _, listed := range question.Listed {
		if len(listed.Examples) > 0 {
			listedNames[getCluster(listed.Examples[0])] = listed.Name
		}
	}
	for _, item := range question.Items {
		keysByCluster[getCluster(item)] = append(keysByCluster[getCluster(item)], item.Key)
	}
	var groups []map[string]any
	for cluster, keys := range keysByCluster {
		if name, isListed := listedNames[cluster]; isListed {
			groups = append(groups, map[string]any{"items": keys, "name": name})
		} else if len(keys) > 1 {
			groups = append(groups, map[string]any{"items": keys, "name": fmt.Sprintf("#~%x", cluster)})
		}
	}
	return map[string]any{"answer": "accept", "groups": groups}
}

// expectClusters scores a result file on the expectedCount items whose ids start with a letter of idPrefixes.
func (u *tutorial) expectClusters(resultName, idPrefixes string, expectedCount int) {
	const maxWrongCount = 2
	truth := "id,cluster\n"
	for id, cluster := range u.clustersByID {
		if strings.Contains(idPrefixes, id[:1]) {
			truth += id + "," + cluster + "\n"
		}
	}
	u.writeFile("expected.csv", []byte(truth))
	output := akintest.Run(u.t, u.directory, nil, 0, "score", resultName, "expected.csv", "--json").Stdout()
	var score struct{ Items, Wrong *int }
	if err := json.Unmarshal([]byte(output), &score); err != nil || score.Items == nil || score.Wrong == nil {
		u.t.Fatalf("cannot decode the score %s: %v", output, err)
	}
	if *score.Items != expectedCount || *score.Wrong > maxWrongCount {
		u.t.Errorf("%s has %d wrong of %d items, expected at most %d of %d", resultName, *score.Wrong, *score.Items, maxWrongCount, expectedCount)
	}
}

func TestTicketsTutorial(t *testing.T) {
	u := newTutorial(t)
	getCluster := func(fields map[string]string) string { return u.clustersByText[fields["text"]+fields["Subject"]] }
	model := &llmtest.Server{
		Together:      func(a, b map[string]string) bool { return getCluster(a) == getCluster(b) },
		GetGroupNames: func(fields map[string]string) []string { return []string{getCluster(fields)} },
	}
	u.runCommands("tickets.md", "OPENAI_BASE_URL="+model.Start(t), "OPENAI_API_KEY="+llmtest.Key, "MODEL="+llmtest.Model)
	u.expectClusters("sorted.xlsx", "T", 72)
}

func TestDuplicatesTutorial(t *testing.T) {
	u := newTutorial(t)
	u.runCommands("duplicates.md")
	u.expectClusters("deduplicated.csv", "P", len(u.readRows("contacts.csv"))-1)
	u.expectClusters("links.csv", "CB", 60)
}

func TestPhotosTutorial(t *testing.T) {
	const photoCount, speciesCount = 40, 4
	u := newTutorial(t)
	for index := range photoCount {
		var content bytes.Buffer
		if err := png.Encode(&content, image.NewGray(image.Rect(0, 0, index+1, 1))); err != nil {
			t.Fatal(err)
		}
		name, species := fmt.Sprintf("IMG_%03d.png", index), fmt.Sprint("species ", index%speciesCount)
		u.writeFile(filepath.Join("photos", name), content.Bytes())
		u.clustersByID[name], u.clustersByText[name] = species, species
	}
	u.runCommands("photos.md")
	u.expectClusters("clusters.csv", "I", photoCount)
	if copies, _ := filepath.Glob(filepath.Join(u.directory, "sorted", "1 Herons", "*.png")); len(copies) < 2 {
		t.Errorf("the directory of cluster 1 holds %v, expected its photos", copies)
	}
}
