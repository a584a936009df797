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
	params := scripts("testdata/go", func(env *testscript.Env) error {
		return os.CopyFS(filepath.Join(env.WorkDir, "example"), os.DirFS(repository+"/examples/go"))
	})
	if err := gotooltest.Setup(&params); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, params)
}
