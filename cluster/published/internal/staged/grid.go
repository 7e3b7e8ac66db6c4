package staged

// Grid holds every position's yes/no answers against the first ColumnCount positions. No position is its own partner.
type Grid struct {
	ColumnCount int
	Yes, Known  []BitSet
}

// BuildGrid copies the answers against the first columnCount positions.
func (b *AnswerMatrix) BuildGrid(columnCount int) *Grid {
	g := &Grid{columnCount, NewBitSets(b.CountItems(), columnCount), NewBitSets(b.CountItems(), columnCount)}
	if b.unlistedNo {
		all := NewBitSets(1, columnCount)[0]
		for j := range columnCount {
			all.Add(j)
		}
		for i, known := range g.Known {
			copy(known, all)
			if i < columnCount {
				known.Remove(i)
			}
		}
	}
	for pair, c := range b.iterateAnswers() {
		g.setCell(int(pair.A), int(pair.B), c)
		g.setCell(int(pair.B), int(pair.A), c)
	}
	return g
}

func (g *Grid) setCell(i, j int, c cell) {
	if j >= g.ColumnCount {
		return
	}
	shared, known := c.getSharedCount()
	if !known {
		g.Known[i].Remove(j)
		return
	}
	g.Known[i].Add(j)
	if shared > 0 {
		g.Yes[i].Add(j)
	}
}
