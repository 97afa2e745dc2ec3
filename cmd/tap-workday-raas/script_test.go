package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

const program = "tap-workday-raas"

func TestMain(m *testing.M) {
	// Many tests wait for the program, and one for each core would leave the cores idle. -parallel overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){program: main})
}

// TestStories runs the real main against a simulated tenant, one story a file.
func TestStories(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:   "../../testdata/script",
		Setup: func(env *testscript.Env) error { return errors.Join(startTenant(env), ageDrop(env)) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": queryJSON, "interrupt": interrupt, "await": awaitFile, "private": private, "tenant": steerTenant,
			"batches": readBatches,
		},
	})
}

// ageDrop makes a story's delivered files an hour old, since each run would watch fresh ones for a second.
func ageDrop(env *testscript.Env) error {
	files, err := filepath.Glob(filepath.Join(env.WorkDir, "drop", "*"))
	for i, file := range files {
		at := time.Now().Add(-time.Hour + time.Duration(i)*time.Second)
		err = errors.Join(err, os.Chtimes(file, at, at))
	}
	return err
}

// exits CODE ARG... runs the tap and expects that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	expectExit(ts, ts.Exec(program, args[1:]...), args[0])
}

func expectExit(ts *testscript.TestScript, err error, want string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != want {
		ts.Fatalf("the exit code is %d, want %s", got, want)
	}
}

// json FILE PATH WANT compares the result of a gjson path over a list of the
// file's lines, each of which must be a whole JSON object.
// json FILE PATH > OUT saves the result.
func queryJSON(ts *testscript.TestScript, _ bool, args []string) {
	var objects []string
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		if !gjson.Valid(line) || line[0] != '{' || !strings.HasSuffix(line, "\n") {
			ts.Fatalf("not a line of JSON: %q", line)
		}
		objects = append(objects, strings.TrimSpace(line))
	}
	got := gjson.Get("["+strings.Join(objects, ",")+"]", args[1]).String()
	if args[2] == ">" {
		ts.Check(os.WriteFile(ts.MkAbs(args[3]), []byte(got+"\n"), 0o600))
	} else if got != args[2] {
		ts.Fatalf("got  %s\nwant %s", got, args[2])
	}
}

// interrupt INT|TERM|stdout|stderr CODE ARG... runs the tap until it is waiting for
// Workers, sends the signal or closes its stdout, and expects the exit code.
// For stderr, it fills that pipe and sends TERM.
func interrupt(ts *testscript.TestScript, _ bool, args []string) {
	asked := hang(tenantOf(ts), "Workers")
	cmd := exec.Command(program, args[2:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), ts.Stdout(), ts.Stderr()
	stop := func() error {
		return cmd.Process.Signal(map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM}[args[0]])
	}
	if args[0] == "stdout" {
		cmd.Stdout = nil
		pipe, err := cmd.StdoutPipe()
		ts.Check(err)
		stop = pipe.Close
	}
	if args[0] == "stderr" {
		unread, log, err := os.Pipe()
		ts.Check(err)
		defer unread.Close()
		defer log.Close()
		cmd.Stderr = log
		stop = func() error {
			go func() { _, _ = log.Write(make([]byte, 1<<20)) }()
			time.Sleep(100 * time.Millisecond)
			return cmd.Process.Signal(syscall.SIGTERM)
		}
	}
	ts.Check(cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-asked:
		ts.Check(stop())
		expectExit(ts, <-ended, args[1])
	case err := <-ended:
		ts.Fatalf("the tap ended before it asked for Workers: %v", err)
	}
}

// await FILE waits for a command in the background to write the file.
func awaitFile(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s was not written", args[0])
}

// private FILE expects that only the owner can read the file.
func private(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if info.Mode().Perm() != 0o600 {
		ts.Fatalf("%s has mode %v", args[0], info.Mode())
	}
}
