package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

// exportClusters returns the stored clusters of each item of the run "items".
func (d desk) exportClusters() map[string]string {
	d.Helper()
	d.akin(0, "runs", "export", "items", "--out=exported.csv")
	return d.clusterOf("exported.csv")
}

func TestEditCommandsBindLaterRuns(t *testing.T) {
	d := newDesk(t, 40)
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv", "--out=found.csv"}
	d.akin(0, solve...)
	before := d.clusterOf("found.csv")
	d.akin(0, "runs", "move", "items", "x0", before["x1"]).says(`Move "x0" to cluster ` + before["x1"])
	d.akin(2, "runs", "move", "items", "x0").says(`Move "x0" to no cluster`, `Move "x0" to cluster `+before["x1"])
	d.akin(0, "runs", "merge", "items", before["x2"], before["x3"])
	split := d.akin(0, "runs", "split", "items", before["x4"], "x4", "x8")
	createdID := d.exportClusters()["x8"]
	split.says("The new cluster is " + createdID)
	d.akin(0, "runs", "correct", "items", "x5", "x9", "no")
	d.akin(0, "runs", "accept", "items", createdID)
	d.akin(0, "runs", "undo", "items").says("Accept cluster " + createdID)
	d.akin(0, "runs", "edits", "items").says(`4  Keep "x5" and "x9" apart`)

	d.writeItems(44)
	if code := d.start(solve...).Wait(); code != exitMet && code != exitUnmet {
		t.Fatalf("the second run exited with %d", code)
	}
	after := d.clusterOf("found.csv")
	if after["x0"] != before["x1"] || after["x3"] != before["x2"] || after["x4"] != createdID || after["x5"] == after["x9"] {
		t.Errorf("the edits do not hold in %v", after)
	}
}

func TestACorrectionOfOneLabelerDoesNotBind(t *testing.T) {
	d := newDesk(t, 40)
	d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv?flip=0.1", "--out=found.csv")
	d.akin(0, "runs", "correct", "items", "x0", "x1", "yes", "--labeler=ana").says("may overrule")
	if clusters := d.exportClusters(); clusters["x0"] == clusters["x1"] {
		t.Error("one vote has joined x0 and x1")
	}
}

func TestLabelsNameClustersInSolveAndFit(t *testing.T) {
	d := newDesk(t, 40)
	d.write("known.csv", "id,cluster\nx0,pears\nx4,pears\nx1,quinces\n")
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv", "--labels=known.csv", "--with-items"}
	d.akin(0, solve...).says("x8,p8,1,pears", "x5,q5,2,quinces")
	d.akin(0, solve...).says("has these labels already")
	d.akin(0, "runs", "export", "items", "answers", "--out=answers.csv")
	d.start("fit", "answers.csv", "--labels=known.csv", "--out=fit.csv").Wait()
	if fitted := d.read("fit.csv"); !strings.Contains(fitted, "x1,2,1,quinces") {
		t.Errorf("the fit lacks the label of x1:\n%s", fitted)
	}
	d.write("known.csv", "id,cluster\nx0,quinces\n")
	d.akin(2, solve...).says("contradicts")
	d.akin(0, "runs", "label", "items", "known.csv", "--overrule")
	d.write("known.csv", "id,cluster\nabsent,pears\n")
	d.akin(2, solve...).says("known.csv", `"absent"`)
}

func TestAnEditCannotBreakDistinctWithin(t *testing.T) {
	d := newDesk(t, 0)
	d.write("items.csv", "id,source,text\na1,a,pear\nb1,b,pear\na2,a,plum\nb2,b,plum\n")
	d.write("known.csv", "id,cluster\na1,pear\nb1,pear\na2,plum\nb2,plum\n")
	d.start("solve", "items.csv", "--labeler=truth:known.csv", "--labels=known.csv", "--distinct-within=source").Wait()
	d.akin(2, "runs", "move", "items", "a2", d.exportClusters()["a1"], "--overrule").says(`"a2" and "a1"`, `the same "source"`)
}

// fetchBody returns the status code and the body of a GET request with a bearer token.
func (d desk) fetchBody(address, token string) (int, string) {
	request, err := http.NewRequestWithContext(d.Context(), http.MethodGet, address, nil)
	d.must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	d.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	d.must(err)
	return response.StatusCode, string(body)
}

func TestReviewServesImagesAndDownloadsToTheOwnerOnly(t *testing.T) {
	d := newDesk(t, 0)
	d.must(os.Mkdir(d.path("photos"), 0o700))
	d.write("photos/a.png", "first image")
	d.write("secret.png", "not an item's image")
	d.write("photos/items.csv", "id,image\na,a.png\nb,../secret.png\n")
	d.write("truth.csv", "id,cluster\na,1\nb,1\n")
	d.start("solve", "photos/items.csv", "--labeler=truth:truth.csv").Wait()
	d.akin(2, "review", "absent")
	review := d.start("review", "items")
	page, token, _ := strings.Cut(review.Await(`Review the clusters at (\S+)\n`), "?token=")
	for _, c := range []struct {
		route, token string
		code         int
		text         string
	}{
		{"view?ids=0,1", token, http.StatusOK, `"images":["image?item=a&column=0"]`},
		{"image?item=a&column=0", token, http.StatusOK, "first image"},
		{"image?item=b&column=0", token, http.StatusNotFound, ""},
		{"image?item=a&column=1", token, http.StatusNotFound, ""},
		{"download?format=csv", token, http.StatusOK, "id,image,cluster,cluster_name,confidence\na,a.png,"},
		{"download?format=exe", token, http.StatusBadRequest, ""},
		{"view", "", http.StatusUnauthorized, ""},
	} {
		if code, body := d.fetchBody(page+c.route, c.token); code != c.code || !strings.Contains(body, c.text) {
			t.Errorf("%s gave %d %q, expected %d with %q", c.route, code, body, c.code, c.text)
		}
	}
	review.Signal(os.Interrupt)
	review.Expect(0)
}

func TestALaunchLinkWorksOnce(t *testing.T) {
	var launcher browserLauncher
	mux := http.NewServeMux()
	mux.Handle("/open/{ticket}", &launcher)
	link := launcher.createLink("http://127.0.0.1:1/?token=secret")
	for _, expected := range []string{"http://127.0.0.1:1/?token=secret", ""} {
		response := httptest.NewRecorder()
		mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, link, nil))
		if actual := response.Header().Get("Location"); actual != expected || strings.Contains(link, "secret") {
			t.Errorf("%s redirects to %q, expected %q", link, actual, expected)
		}
	}
}
