// Package images finds the images that items' values name, for labelers that can look at them.
package images

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	mediaTypes = map[string]string{
		".avif": "image/avif", ".bmp": "image/bmp", ".gif": "image/gif", ".jpeg": "image/jpeg", ".jpg": "image/jpeg",
		".png": "image/png", ".svg": "image/svg+xml", ".webp": "image/webp",
	}
	imageColumn = regexp.MustCompile(`(?i)image|img|photo|picture|thumb`)
)

// MediaType is that of an image file with this name, or empty.
func MediaType(name string) string { return mediaTypes[strings.ToLower(path.Ext(name))] }

// IsURL reports whether a value is a web address, and it or its column's name says that it is an image's.
func IsURL(column, value string) bool {
	address, err := url.Parse(value)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != "" &&
		(MediaType(address.Path) != "" || imageColumn.MatchString(column))
}

// Directory is where image files are looked for. The empty Directory holds none.
type Directory string

// Open opens the image file that a value names. Neither a path nor a symbolic link can lead out of the directory.
func (d Directory) Open(value string) (*os.File, error) {
	if d == "" || MediaType(value) == "" {
		return nil, os.ErrNotExist
	}
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	name := filepath.FromSlash(value)
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return root.Open(name)
}

// Has reports whether a value names an image file in the directory.
func (d Directory) Has(value string) bool {
	file, err := d.Open(value)
	if err != nil {
		return false
	}
	_ = file.Close()
	return true
}
