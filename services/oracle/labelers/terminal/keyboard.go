package terminal

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/akin/akin/services/oracle/labeler"
)

type command string

const (
	unknown command = ""
	yes     command = "yes"
	no      command = "no"
	unsure  command = "unsure"
	accept  command = "accept"
	undo    command = "undo"
	quit    command = "quit"
)

// endOfInput is Ctrl-D.
const endOfInput = "\x04"

var commands = map[string]command{
	"y": yes, "yes": yes, "n": no, "no": no, "u": unsure, "unsure": unsure,
	"\r": accept, "\n": accept, "accept": accept,
	"z": undo, "undo": undo, "\x7f": undo, "\b": undo,
	"q": quit, "quit": quit, "\x03": quit, endOfInput: quit,
}

func parseCommand(key string) command { return commands[strings.ToLower(key)] }

// minDisplayTime drops answers that come before a question can have been read, such as the n of a typed "unsure".
const minDisplayTime = 200 * time.Millisecond

type keyboard struct {
	// input has a key at a time, or a line at a time unless raw.
	input <-chan string
	raw   bool
}

// openKeyboard reads keys until ctx ends. restore gives a terminal its usual behaviour back.
func openKeyboard(ctx context.Context, in io.Reader) (keys keyboard, restore func(), err error) {
	scanner := bufio.NewScanner(in)
	restore = func() {}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		before, err := term.MakeRaw(int(file.Fd()))
		if err != nil {
			return keys, nil, fmt.Errorf("cannot read keys from the terminal: %w", err)
		}
		keys.raw, restore = true, func() { _ = term.Restore(int(file.Fd()), before) }
		scanner.Split(splitPerRead)
	}
	read := make(chan string)
	keys.input = read
	go func() {
		defer close(read)
		for scanner.Scan() {
			key := scanner.Text()
			if !keys.raw {
				key = strings.TrimSpace(key)
			}
			if key != "" {
				select {
				case read <- key:
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	return keys, restore, nil
}

// splitPerRead keeps an arrow key's sequence, or pasted text, in one piece, so that no letter of it is taken for an answer.
func splitPerRead(data []byte, _ bool) (advance int, token []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	return len(data), data, nil
}

// readKey returns the next key, which is endOfInput after the last, or an error if the run stops first.
// On a terminal it drops keys for which isAnswer is true during minDisplayTime.
func (k keyboard) readKey(ctx context.Context, queue labeler.Queue, isAnswer func(key string) bool) (string, error) {
	shown := time.Now()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case key, open := <-k.input:
			if !open {
				return endOfInput, nil
			}
			if !k.raw || time.Since(shown) >= minDisplayTime || !isAnswer(key) {
				return key, nil
			}
		case <-tick.C:
			if queue.Status().Done {
				return "", labeler.ErrDone
			}
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// readLine returns a line of text, which is empty if the person cancels it or the input ends.
func (k keyboard) readLine(ctx context.Context, queue labeler.Queue, out io.Writer, prompt string) (string, error) {
	readKey := func() (string, error) { return k.readKey(ctx, queue, func(string) bool { return false }) }
	if !k.raw {
		_, _ = fmt.Fprintln(out, prompt)
		return readKey()
	}
	line, err := term.NewTerminal(&keyStream{Writer: out, readKey: readKey}, prompt).ReadLine()
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return line, err
}

// keyStream is the io.ReadWriter that a line editor needs.
type keyStream struct {
	io.Writer
	readKey func() (string, error)
	pending string
}

func (s *keyStream) Read(buffer []byte) (byteCount int, err error) {
	if s.pending == "" {
		s.pending, err = s.readKey()
	}
	byteCount = copy(buffer, s.pending)
	s.pending = s.pending[byteCount:]
	return byteCount, err
}
