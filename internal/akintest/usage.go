package akintest

import "os"

// Pid is the program's process id.
func (p *Process) Pid() int { return p.command.Process.Pid }

// State waits for the program to end, however long that takes, and returns its exit code and what it used.
func (p *Process) State() *os.ProcessState {
	<-p.exited
	return p.command.ProcessState
}
