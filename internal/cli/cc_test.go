package cli_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"polyloop/internal/testenv"
)

// TestCompilers runs the scripts of testdata/cc with each compiler as $COMPILER, in a
// copy of examples/build.
func TestCompilers(t *testing.T) {
	for _, names := range [][]string{{"gcc"}, {"clang", "clang-22"}} {
		t.Run(names[0], func(t *testing.T) {
			compiler := testenv.Tool(t, names...)
			for _, tool := range []string{"make", "cmake", "readelf", "sh"} {
				testenv.Tool(t, tool)
			}
			testscript.Run(t, scripts("testdata/cc", func(env *testscript.Env) error {
				env.Setenv("COMPILER", compiler)
				return os.CopyFS(env.WorkDir, os.DirFS(repository+"/examples/build"))
			}))
		})
	}
}
