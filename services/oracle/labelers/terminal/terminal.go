// Package terminal puts questions to one person at a prompt.
package terminal

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/user"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
)

// Labeler is the person at a terminal.
type Labeler struct {
	// In is read a key at a time if it is a terminal, and otherwise a line at a time.
	In  io.Reader
	Out io.Writer
	// Name is recorded with the answers: the user's login name by default.
	Name   string
	Images images.Directory
	// Quit is called when the person leaves or the input ends. It should stop the run as Ctrl-C does.
	Quit func()
}

// Traits implements labeler.Labeler.
func (l Labeler) Traits() labeler.Traits {
	login := os.Getenv("USER")
	if current, err := user.Current(); err == nil {
		login = current.Username
	}
	return labeler.Traits{Name: cmp.Or(l.Name, login, "terminal"), InFlight: 4, Human: true}
}

// Label implements labeler.Labeler.
func (l Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	keys, restore, err := openKeyboard(ctx, l.In)
	if err != nil {
		return err
	}
	defer restore()
	s := terminalSession{
		queue: queue, keys: keys, name: l.Traits().Name, quit: l.Quit,
		screen: screen{out: l.Out, queue: queue, images: l.Images, raw: keys.raw, shown: answer.Pair{A: -1, B: -1}},
	}
	s.screen.printLine("Each answer is saved as you go, so stop whenever you like.")
	for {
		if err := s.step(ctx); err != nil {
			return err
		}
	}
}

// terminalSession is one person's work on one run.
type terminalSession struct {
	queue  labeler.Queue
	keys   keyboard
	screen screen
	name   string
	quit   func()

	answered, undone []answeredQuestion
	// lastDraft is the last set that was accepted.
	lastDraft draft
}

type answeredQuestion struct {
	labeler.Question
	// grouping is the answer to a set, or nil.
	grouping *labeler.Grouping
}

// step shows a question and carries out one command.
func (s *terminalSession) step(ctx context.Context) error {
	question, again, err := s.getNextQuestion(ctx)
	if err != nil {
		return err
	}
	var given command
	if set := question.Set; set != nil {
		given, question.grouping, err = s.editSet(ctx, set, *cmp.Or(question.grouping, &labeler.Grouping{Groups: set.Suggestion}))
	} else {
		given, err = s.askPair(ctx, question.Pair)
	}
	if err != nil {
		s.screen.printLine("")
		return err
	}
	switch given {
	case quit:
		s.screen.printLine("stopping; every answer is saved")
		s.quit()
		return labeler.ErrDone
	case undo:
		return s.undo(ctx)
	case unknown:
		s.screen.printLine("?")
		s.screen.printHelp()
		return nil
	}
	verdict, _ := answer.ParseVerdict(string(given))
	vote := labeler.Answer{ID: question.ID, Verdict: verdict, Grouping: question.grouping, Labeler: s.name}
	if again {
		s.undone = s.undone[:len(s.undone)-1]
		err = s.queue.Correct(ctx, vote)
	} else {
		err = s.queue.Submit(ctx, vote)
	}
	if err != nil {
		return err
	}
	s.answered = append(s.answered, question)
	s.screen.printLine(string(given) + ", saved")
	return nil
}

func (s *terminalSession) askPair(ctx context.Context, pair answer.Pair) (command, error) {
	s.screen.printPair(pair)
	for {
		key, err := s.keys.readKey(ctx, s.queue, func(key string) bool {
			_, isVerdict := answer.ParseVerdict(string(parseCommand(key)))
			return isVerdict
		})
		// The Enter after a typed word is no command.
		if given := parseCommand(key); given != accept {
			return given, err
		}
	}
}

func (s *terminalSession) getNextQuestion(ctx context.Context) (question answeredQuestion, again bool, err error) {
	if len(s.undone) > 0 {
		return s.undone[len(s.undone)-1], true, nil
	}
	questions, err := s.queue.Lease(ctx, labeler.Lease{Holder: s.name, Limit: 1, Resume: true})
	if err != nil {
		return question, false, err
	}
	return answeredQuestion{Question: questions[0]}, false, nil
}

func (s *terminalSession) undo(ctx context.Context) error {
	if len(s.answered) == 0 {
		s.screen.printLine("nothing to undo")
		return nil
	}
	last := s.answered[len(s.answered)-1]
	if err := s.queue.Withdraw(ctx, s.name, last.ID); err != nil {
		return err
	}
	s.answered, s.undone = s.answered[:len(s.answered)-1], append(s.undone, last)
	s.screen.printLine("undone")
	return nil
}
