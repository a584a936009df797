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
	testscript.Run(t, scripts("testdata", func(*testscript.Env) error { return nil }))
}

// scripts describes those of a directory, which may use the commands below.
func scripts(dir string, setup func(*testscript.Env) error) testscript.Params {
	return testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "needs": needs},
		Setup: func(env *testscript.Env) error {
			env.Values[currentTest{}] = env.T()
			return setup(env)
		},
	}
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

// needs is the script command "needs PROGRAM". It skips the rest if that is missing, or fails under CI=true.
func needs(script *testscript.TestScript, _ bool, args []string) {
	testenv.Tool(script.Value(currentTest{}).(testing.TB), args[0])
}

// currentTest is the key under which a script keeps its test.
type currentTest struct{}
