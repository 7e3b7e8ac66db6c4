//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/browsertest"
)

const (
	imagesLoaded = `[...document.querySelectorAll(".card, .item")].filter((node) => node.checkVisibility()).every((node) => node.querySelector("img")?.naturalWidth > 0)`
	fitsScreen   = `document.documentElement.scrollWidth <= innerWidth && undo.getBoundingClientRect().bottom <= innerHeight`
)

func swatch(i int) []byte {
	picture := image.NewRGBA(image.Rect(0, 0, 1600, 900+i%2*1200))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(color.RGBA{uint8(60 * i), 120, uint8(250 - 60*i), 255}), image.Point{}, draw.Src)
	var file bytes.Buffer
	must(0, png.Encode(&file, picture))
	return file.Bytes()
}

// runForEachSetSize runs a test with pairs and with sets.
func runForEachSetSize(t *testing.T, test func(t *testing.T, setSize string)) {
	for _, setSize := range []string{"2", "8"} {
		t.Run("set size "+setSize, func(t *testing.T) { test(t, setSize) })
	}
}

func TestASharedFolderOfPhotos(t *testing.T) { runForEachSetSize(t, testPhotos) }

func testPhotos(t *testing.T, setSize string) {
	w := newWorld(t)
	must(0, os.MkdirAll(filepath.Join(w.dir, "photos", "day 2"), 0o700))
	for i := range 4 {
		w.write(fmt.Sprintf("photos/day 2/é #%d.png", i), string(swatch(i)))
	}
	link := akintest.Start(t, w.dir, nil, "solve", "photos/", "--set-size", setSize, "--share", "--listen", "127.0.0.1:0").Await(linkPattern)
	for _, screen := range []string{"desktop", "phone"} {
		p := join(t, link, "Ann", screen == "phone")
		p.waitForQuestion()
		p.Do(browsertest.Until(imagesLoaded), browsertest.Until(fitsScreen))
		p.shoot("photos" + setSize + screen)
	}
}

func TestFieldsStayTextOnAServersPage(t *testing.T) { runForEachSetSize(t, testFields) }

func testFields(t *testing.T, setSize string) {
	const markup = "<img src=x onerror=document.title=1><b>bold</b>"
	pictures := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Referer() != "" {
			t.Errorf("an image's server was told %s", r.Referer())
		}
		_, _ = w.Write(swatch(2))
	}))
	defer pictures.Close()
	w := newWorld(t)
	items := "id,title,brand,notes,photo,private\n"
	for i := range 8 {
		items += fmt.Sprintf("%d,Lamp %d %s,,%s,%s/%d,hidden\n", i, i, markup, strings.Repeat("A long description. ", 9*i), pictures.URL, i)
	}
	w.write("items.csv", items)
	env := []string{"AKIN_TOKEN=token"}
	server := akintest.Start(t, w.dir, env, "serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	w.solve(env, "--server", server.Await(`grpc\W+([\d.:]+)`), "--labeler", "server:web", "--set-size", setSize,
		"--show", "title,brand,notes,photo", "--question", "Is <i>this</i> the same product?")

	operator := browsertest.Open(t)
	var link string
	for list := server.Await(`http://[\d.:]+`) + "/label/?token=token"; link == ""; {
		operator.Do(chromedp.Navigate(list))
		link = browsertest.Get(operator, chromedp.Evaluate[string](`document.querySelector("a")?.href ?? ""`))
	}
	for _, screen := range []string{"desktop", "phone"} {
		p := join(t, link, "Ann", screen == "phone")
		p.waitForQuestion()
		p.Do(browsertest.Says("main", markup), browsertest.Says("mark", ""), browsertest.Says("#question", "<i>"),
			browsertest.Until(imagesLoaded), browsertest.Until(fitsScreen),
			browsertest.Until(`!document.querySelector("main :is(b:not(.summary), i)") && !document.body.textContent.includes("hidden")`))
		p.shoot("fields" + setSize + screen)
	}
}
