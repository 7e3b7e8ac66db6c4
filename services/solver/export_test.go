package solver

import "time"

// DropForgotten lets tests skip the wait for ephemeral runs to expire.
func (s *Service) DropForgotten(since time.Time) { s.dropForgotten(since) }
