package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"

	"polyloop/internal/testenv"
)

// TestGoScripts runs the scripts that need the go command. Each finds a copy of examples/go in example.
func TestGoScripts(t *testing.T) {
	testenv.Tool(t, "go")
	params := testscript.Params{
		Dir:  "testdata/go",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "needs": needs},
		Setup: func(env *testscript.Env) error {
			env.Values[currentTest{}] = env.T()
			return os.CopyFS(filepath.Join(env.WorkDir, "example"), os.DirFS("../../examples/go"))
		},
	}
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
