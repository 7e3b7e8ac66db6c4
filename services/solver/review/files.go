package review

import (
	"bytes"
	"mime"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/solver/outcome"
)

// imagePolicy stops the scripts of an SVG file that is opened by itself.
const imagePolicy = "default-src 'none'; style-src 'unsafe-inline'; sandbox"

func (p *page) openImage(value string) (*os.File, error) {
	if p.config.OpenImage == nil {
		return nil, os.ErrNotExist
	}
	return p.config.OpenImage(value)
}

// serveImage serves the file that the parameters item and column name, so a request never holds a path.
func (p *page) serveImage(w http.ResponseWriter, r *http.Request) error {
	position, found := p.getPositionByID()[r.FormValue("item")]
	column, err := strconv.ParseUint(r.FormValue("column"), 10, 31)
	if !found || err != nil || int(column) >= len(p.items.Cells) {
		return rpc.NotFound("the run has no such item or column")
	}
	name := p.items.Cells[column][position]
	file, err := p.openImage(name)
	if err != nil {
		return rpc.NotFound("the cell names no image")
	}
	defer file.Close()
	w.Header().Set("Content-Security-Policy", imagePolicy)
	w.Header().Set("Cache-Control", "private, max-age=3600")
	http.ServeContent(w, r, name, time.Time{}, file)
	return nil
}

// serveDownload serves the items' table with their clusters, in the format that the parameter format names.
func (p *page) serveDownload(w http.ResponseWriter, r *http.Request) error {
	extension := "." + r.FormValue("format")
	if !slices.Contains(table.OutputExtensions, extension) {
		return rpc.Invalid("format must be one of %q", table.OutputExtensions)
	}
	if p.run.Outcome == nil {
		return rpc.Conflict("the run has no result yet")
	}
	positions := make([]int32, len(p.items.IDs))
	for i := range positions {
		positions[i] = int32(i)
	}
	listing := p.items.Listing
	items := &files.Items{IDs: outcome.Rearrange(p.items.IDs, positions, listing), Columns: p.items.Columns, Numbered: p.run.HasRowNumberIDs}
	for _, cells := range p.items.Cells {
		items.Cells = append(items.Cells, outcome.Rearrange(cells, positions, listing))
	}
	result := files.Result{
		IDs: items.IDs, Rows: outcome.Rearrange(p.Sets, positions, listing), Confidence: outcome.Rearrange(p.Confidence, positions, listing),
		Names: map[int32]string{},
	}
	for _, c := range p.clusters {
		result.Names[c.id] = p.getName(c)
	}
	var content bytes.Buffer
	if err := result.JoinItems(items).Write(&content, extension); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.run.Name + "-clusters" + extension}))
	_, err := content.WriteTo(w)
	return err
}
