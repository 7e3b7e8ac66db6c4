package exec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/akin/akin/internal/retry"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// From minWholeWindow up, a window is refilled only when it is empty, so that the program gets few large batches.
	minWholeWindow = 1024
	bufferBytes    = 256 << 10
	maxLineBytes   = 1 << 20
	// Under a cap the first question goes alone for firstAnswerTimeout. A program that crashes on it has otherwise
	// buffered about a hundred more, which count as read.
	firstAnswerTimeout = time.Second
)

// processSession is one program's questions and answers.
type processSession struct {
	queue  labeler.Queue
	window int
	// capacity has a unit for each question that may yet be opened. It comes back once the answer is committed.
	capacity *semaphore.Weighted
	// lineCount counts the lines that the program has printed.
	lineCount atomic.Int64
	// firstAnswer is closed when the program first answers.
	firstAnswer chan struct{}

	mu sync.Mutex
	// open has the unanswered questions, by id.
	open          map[uint64]openQuestion
	questionCount int64
	hasAnswered   bool
	// silenceStart is when the program last answered, or got a question while it had none open.
	silenceStart time.Time
}

type openQuestion struct {
	labeler.Question
	// lineIndex is its line, from 0, in the program's input.
	lineIndex int64
}

func newProcessSession(queue labeler.Queue) *processSession {
	window := queue.Run().InFlight
	return &processSession{
		queue: queue, window: window, capacity: semaphore.NewWeighted(int64(window)), open: map[uint64]openQuestion{}, firstAnswer: make(chan struct{}),
	}
}

// writeQuestions writes questions until the queue ends, or returns nil if the input is closed.
func (s *processSession) writeQuestions(ctx context.Context, input io.Writer) error {
	item := encodeItems(s.queue)
	out := bufio.NewWriterSize(input, bufferBytes)
	for {
		questions, err := s.leaseQuestions(ctx)
		if err != nil {
			return err
		}
		s.mu.Lock()
		status, isFirstBatch := s.queue.Status(), s.questionCount == 0
		if len(s.open) == 0 {
			s.silenceStart = time.Now()
		}
		for _, q := range questions {
			s.open[q.ID], s.questionCount = openQuestion{q, s.questionCount}, s.questionCount+1
		}
		s.mu.Unlock()
		for i, q := range questions {
			if i == 1 && isFirstBatch && (status.Budget > 0 || status.MaxCost > 0) {
				_ = out.Flush()
				select {
				case <-s.firstAnswer:
				case <-time.After(firstAnswerTimeout):
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			// Flush reports a failure.
			_, _ = out.Write(append(labeler.AppendQuestionJSON(out.AvailableBuffer(), q, item), '\n'))
		}
		if out.Flush() != nil {
			return nil
		}
	}
}

// leaseQuestions fills the window.
func (s *processSession) leaseQuestions(ctx context.Context) ([]labeler.Question, error) {
	freeCount := 1
	if s.window >= minWholeWindow {
		freeCount = s.window
	}
	if err := s.acquireCapacity(ctx, freeCount); err != nil {
		return nil, err
	}
	for s.capacity.TryAcquire(1) {
		freeCount++
	}
	questions, err := s.queue.Lease(ctx, labeler.Lease{Limit: freeCount})
	s.capacity.Release(int64(freeCount - len(questions)))
	return questions, err
}

// acquireCapacity takes freeCount units. It also watches for the run's end, since a program may hold answers back until its input closes.
func (s *processSession) acquireCapacity(ctx context.Context, freeCount int) error {
	for !s.queue.Status().Done {
		pollCtx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		err := s.capacity.Acquire(pollCtx, int64(freeCount))
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return labeler.ErrDone
}

// encodeItems encodes every item once, since each is in many questions.
func encodeItems(queue labeler.Queue) func(index int32) []byte {
	run := queue.Run()
	var text []byte
	offsets := make([]int, 1, run.IndexLimit+1)
	for index := range int32(run.IndexLimit) {
		text = labeler.AppendItemJSON(text, run.Columns, queue.Item(index))
		offsets = append(offsets, len(text))
	}
	return func(index int32) []byte { return text[offsets[index]:offsets[index+1]] }
}

// saveAnswers saves answers until the output ends, and reports a failure to fail as soon as it happens. Reading goes on
// during a commit, so the next commit takes all that came meanwhile.
func (s *processSession) saveAnswers(ctx context.Context, output io.Reader, fail func(error)) error {
	answers := make(chan labeler.Answer, min(s.window, 1<<16))
	var parseErr error
	go func() {
		defer close(answers)
		s.readAnswers(output, answers, func(err error) {
			if parseErr == nil {
				parseErr = err
				fail(err)
			}
		})
	}()

	var submitErr error
	var batch []labeler.Answer
	for first := range answers {
		batch = append(batch[:0], first)
		for range len(answers) {
			batch = append(batch, <-answers)
		}
		if submitErr == nil {
			if submitErr = s.queue.Submit(ctx, batch...); submitErr != nil {
				fail(submitErr)
			}
		}
		s.capacity.Release(int64(len(batch)))
	}
	if submitErr != nil {
		return submitErr
	}
	return parseErr
}

// readAnswers goes on past a bad line, since the good ones after it are paid for too.
func (s *processSession) readAnswers(output io.Reader, answers chan<- labeler.Answer, fail func(error)) {
	scanner := bufio.NewScanner(output)
	scanner.Buffer(make([]byte, bufferBytes), maxLineBytes)
	getID := labeler.NewIDGetter(s.queue)
	for scanner.Scan() {
		number := s.lineCount.Add(1)
		line := bytes.TrimSpace(scanner.Bytes())
		if len(line) == 0 {
			continue
		}
		answer, err := labeler.ParseAnswerJSON(line, s.findQuestion, getID)
		if err != nil {
			fail(fmt.Errorf("line %d from the labeler, %.80q, is no answer: %w; the other answers are saved", number, line, err))
			continue
		}
		s.closeQuestion(answer.ID)
		answers <- answer
	}
	if scanner.Err() != nil {
		fail(fmt.Errorf("line %d from the labeler is longer than the limit of %d KiB; the other answers are saved", s.lineCount.Load()+1, maxLineBytes>>10))
		_, _ = io.Copy(io.Discard, output)
	}
}

// waitForSilence reports true once the program has had open questions and given no answer for duration.
func (s *processSession) waitForSilence(ctx context.Context, duration time.Duration) bool {
	for {
		remaining := duration
		s.mu.Lock()
		if len(s.open) > 0 {
			remaining -= time.Since(s.silenceStart)
		}
		s.mu.Unlock()
		if err := retry.Sleep(ctx, remaining); err != nil || remaining <= 0 {
			return err == nil
		}
	}
}

func (s *processSession) findQuestion(id uint64) (labeler.Question, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open, ok := s.open[id]
	if !ok {
		return open.Question, errors.New(`its "id" is unknown, or was answered already`)
	}
	return open.Question, nil
}

func (s *processSession) closeQuestion(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasAnswered {
		s.hasAnswered = true
		close(s.firstAnswer)
	}
	delete(s.open, id)
	s.silenceStart = time.Now()
}

// listOpenQuestionsFrom returns the unanswered questions from firstLine of the program's input on.
func (s *processSession) listOpenQuestionsFrom(firstLine int64) (questions []labeler.Question) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.open {
		if open.lineIndex >= firstLine {
			questions = append(questions, open.Question)
		}
	}
	return questions
}

// lineCounter counts the line ends that its Writer has accepted.
type lineCounter struct {
	io.Writer
	lineCount int64
}

func (c *lineCounter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.lineCount += int64(bytes.Count(data[:n], []byte{'\n'}))
	return n, err
}
