package images

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyImagesInsideTheFolderOpen(t *testing.T) {
	outer := t.TempDir()
	inner := filepath.Join(outer, "photos")
	if err := os.MkdirAll(filepath.Join(inner, "trip.png"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"outside.png", "photos/notes.txt", "photos/trip.png/A.JPG"} {
		if err := os.WriteFile(filepath.Join(outer, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink("../outside.png", filepath.Join(inner, "link.png")) // Windows may not allow one.
	for value, want := range map[string]bool{
		"trip.png/A.JPG": true, "trip.png": false, "notes.txt": false, "missing.png": false,
		"../outside.png": false, "link.png": false, filepath.Join(outer, "outside.png"): false,
	} {
		if got := Directory(inner).Has(value); got != want {
			t.Errorf("Has(%q) = %v", value, got)
		}
	}
}

func TestIsURL(t *testing.T) {
	for c, want := range map[[2]string]bool{
		{"link", "https://example.com/a.PNG?w=2"}: true, {"Photo URL", "http://example.com/7"}: true,
		{"link", "https://example.com/a"}: false, {"image", "javascript:alert(1)//.png"}: false, {"image", "a.png"}: false,
	} {
		if got := IsURL(c[0], c[1]); got != want {
			t.Errorf("IsURL(%q) = %v", c, got)
		}
	}
}
