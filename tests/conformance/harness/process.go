package harness

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// patience bounds every start and stop. It only has to be longer than a busy machine needs.
	patience     = 3 * time.Minute
	logTailBytes = 4000
)

// process is one run of a server, with its output appended to a file.
type process struct {
	name     string
	cmd      *exec.Cmd
	logPath  string
	logStart int64
	exited   chan struct{}
}

func startProcess(name string, cmd *exec.Cmd, logPath string) (*process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	before, err := log.Stat()
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p := &process{name, cmd, logPath, before.Size(), make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The status is read from cmd.ProcessState.
		close(p.exited)
	}()
	return p, nil
}

// await polls until ready reports true, and fails if the process exits first.
func (p *process) await(ready func() bool, interval time.Duration) error {
	deadline := time.After(patience)
	for !ready() {
		select {
		case <-p.exited:
			return p.failure("exited while starting: " + p.cmd.ProcessState.String())
		case <-deadline:
			return p.failure("is not serving after " + patience.String())
		case <-time.After(interval):
		}
	}
	return nil
}

// hasPrinted reports whether this run's output contains text.
func (p *process) hasPrinted(text string) bool {
	log, err := os.ReadFile(p.logPath)
	return err == nil && bytes.Contains(log[p.logStart:], []byte(text))
}

// crash returns an error if the process has ended without being asked to.
func (p *process) crash() error {
	select {
	case <-p.exited:
		return p.failure("had died: " + p.cmd.ProcessState.String())
	default:
		return nil
	}
}

// terminate sends SIGTERM and expects the given exit status.
func (p *process) terminate(status int) error {
	if err := p.crash(); err != nil {
		return err
	}
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // Fails only if it has just exited.
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
		return p.failure("ignored SIGTERM")
	}
	if p.cmd.ProcessState.ExitCode() != status {
		return p.failure("answered SIGTERM with " + p.cmd.ProcessState.String())
	}
	return nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // Fails only if it has exited.
	<-p.exited
}

func (p *process) failure(what string) error {
	return fmt.Errorf("%s %s; its log ends:\n%s", p.name, what, tail(p.logPath))
}

func tail(path string) string {
	log, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return string(log[max(0, len(log)-logTailBytes):])
}
