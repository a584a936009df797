package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"polyloop/internal/cli"
	"polyloop/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"polyloop": func() { os.Exit(cli.Run(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) {
	testenv.Tool(t, "gcc")
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status is the script command "status N PROGRAM ARGS...", which expects the exit status N.
func status(script *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, found := errors.AsType[*exec.ExitError](err); found {
		got = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		script.Fatalf("exit status %d, want %s", got, args[0])
	}
}
