// Package akintest runs the real binary, and other programs, for tests.
package akintest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"
)

const patience = 5 * time.Minute

// Binary is the akin that Main built.
var Binary string

// Main is a TestMain that builds akin first.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "akin")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "akin.exe")
	if output, err := exec.Command("go", "build", "-o", Binary, "github.com/akin/akin/cmd/akin").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building akin: %v\n%s", err, output))
	}
	m.Run()
}

// Process is a running program. It is killed when the test ends.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	exited  chan struct{}
	wrote   chan struct{}

	mu             sync.Mutex
	stdout, stderr bytes.Buffer
}

// Start runs akin in a folder, which is also its home, with more variables in its environment.
func Start(t testing.TB, dir string, env []string, args ...string) *Process {
	return StartProgram(t, dir, append([]string{"HOME=" + dir, "XDG_CONFIG_HOME=", "AKIN_TOKEN=", "AKIN_DATA="}, env...), Binary, args...)
}

// StartProgram runs any program in a folder.
func StartProgram(t testing.TB, dir string, env []string, program string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, command: exec.Command(program, args...), exited: make(chan struct{}), wrote: make(chan struct{}, 1)}
	p.command.Dir, p.command.Env, p.command.WaitDelay = dir, append(os.Environ(), env...), time.Second
	p.command.Stdout, p.command.Stderr = output{p, &p.stdout}, output{p, &p.stderr}
	if err := p.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

// Run runs akin to its end, and fails the test unless it exits with this code.
func Run(t testing.TB, dir string, env []string, code int, args ...string) *Process {
	t.Helper()
	return Start(t, dir, env, args...).Expect(code)
}

type output struct {
	p  *Process
	to *bytes.Buffer
}

func (o output) Write(text []byte) (int, error) {
	o.p.mu.Lock()
	defer o.p.mu.Unlock()
	select {
	case o.p.wrote <- struct{}{}:
	default:
	}
	return o.to.Write(text)
}

// Stdout is what the program has written there so far.
func (p *Process) Stdout() string { return p.read(&p.stdout) }

// Stderr is what the program has written there so far.
func (p *Process) Stderr() string { return p.read(&p.stderr) }

func (p *Process) read(from *bytes.Buffer) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return from.String()
}

// Await waits for the program to print a pattern, and returns the pattern's last group, or else the whole match.
func (p *Process) Await(pattern string) string {
	p.t.Helper()
	wanted, deadline := regexp.MustCompile(pattern), time.After(patience)
	for over := false; ; {
		if match := wanted.FindStringSubmatch(p.Stdout() + p.Stderr()); match != nil {
			return match[len(match)-1]
		}
		if over {
			p.t.Fatalf("%v did not print %s:\n%s", p.command.Args, pattern, p.Stderr())
		}
		select {
		case <-p.wrote:
		case <-p.exited:
			over = true
		case <-deadline:
			over = true
		}
	}
}

// Exited is closed when the program has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end:\n%s", p.command.Args, p.Stderr())
	}
	return p.command.ProcessState.ExitCode()
}

// Expect fails the test unless the program exits with this code.
func (p *Process) Expect(code int) *Process {
	p.t.Helper()
	if got := p.Wait(); got != code {
		p.t.Fatalf("%v exited with %d, want %d:\n%s", p.command.Args, got, code, p.Stderr())
	}
	return p
}

// Signal sends the program a signal.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the program at once, as kill -9 does, and waits for that.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}
