package kit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Program is a running command. It ends with its test, which shows its output if it fails.
type Program struct {
	t      *testing.T
	cmd    *exec.Cmd
	dir    string
	exited chan struct{}
}

// Launch starts a command and returns at once.
func Launch(t *testing.T, cmd *exec.Cmd) *Program {
	t.Helper()
	p := &Program{t: t, cmd: cmd, dir: t.TempDir(), exited: make(chan struct{})}
	stdout, stdoutErr := os.Create(filepath.Join(p.dir, "stdout"))
	stderr, stderrErr := os.Create(filepath.Join(p.dir, "stderr"))
	Check(t, errors.Join(stdoutErr, stderrErr))
	defer stdout.Close()
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	Check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // The status is read from cmd.ProcessState.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("%v\nprinted:\n%s\nand on standard error:\n%s", cmd, tail(p.Stdout()),
				tail(p.Stderr()))
		}
	})
	return p
}

// Run runs a command that must succeed, and returns its standard output.
func Run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	p := Launch(t, cmd)
	if status := p.Wait(); status != 0 {
		t.Fatalf("%s exited with status %d", cmd.Args[0], status)
	}
	return p.Stdout()
}

// Wait returns the exit status.
func (p *Program) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s is still running after %v", p.cmd.Args[0], Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM and waits for the program to end.
func (p *Program) Stop() {
	p.t.Helper()
	Check(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	p.Wait()
}

// Kill ends the program with SIGKILL, if it is still running.
func (p *Program) Kill() {
	_ = p.cmd.Process.Kill() // Fails only if it has exited.
	<-p.exited
}

// Until is Eventually, but gives up as soon as the program has exited.
func (p *Program) Until(attempt func() error) {
	p.t.Helper()
	Eventually(p.t, func() error {
		select {
		case <-p.exited:
			p.t.Fatalf("%s has ended: %v", p.cmd.Args[0], p.cmd.ProcessState)
		default:
		}
		return attempt()
	})
}

// Stdout returns what the program has printed so far.
func (p *Program) Stdout() string { return p.read("stdout") }

// Stderr is like Stdout.
func (p *Program) Stderr() string { return p.read("stderr") }

func (p *Program) read(name string) string {
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	Check(p.t, err)
	return string(text)
}

func tail(text string) string { return text[max(0, len(text)-3000):] }

// WriteFile writes lines to a new file that lasts as long as the test, and returns its path.
func WriteFile(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	Check(t, os.WriteFile(path, Join(lines), 0o644))
	return path
}

// Join ends each line with a newline.
func Join(lines []string) []byte {
	var text bytes.Buffer
	for _, line := range lines {
		text.WriteString(line + "\n")
	}
	return text.Bytes()
}

// Split undoes Join.
func Split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// Match returns an error unless text matches every regular expression, in each of which a space
// stands for any run of blanks, and ^ and $ match at the ends of lines.
func Match(text string, patterns ...string) error {
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + strings.ReplaceAll(pattern, " ", `[\t ]+`)).MatchString(text) {
			return fmt.Errorf("found no %q in:\n%s", pattern, tail(text))
		}
	}
	return nil
}

// SameLines returns an error unless both have the same lines, each as often, in whatever order.
func SameLines(got, want []string) error {
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	for _, line := range slices.Sorted(maps.Keys(surplus)) {
		if surplus[line] != 0 {
			return fmt.Errorf("got %d lines for %d; the count of %q is off by %d", len(got), len(want),
				line, surplus[line])
		}
	}
	return nil
}
