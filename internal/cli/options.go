package cli

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"polyloop/internal/pipeline"
	"polyloop/internal/target"
)

// sharedFlags are the flags of every command that takes a source file.
type sharedFlags struct {
	given  pipeline.Options
	target string
}

func (s *sharedFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.given.Func, "func", "", "look only at the function `NAME`")
	flags.StringVar(&s.given.Plan, "plan", "", "apply these `STEPS` and no automatic ones; implies --force")
	flags.StringVar(&s.given.PlanFile, "plan-file", "", "read the plan from `FILE`")
	command.MarkFlagsMutuallyExclusive("plan", "plan-file")
	s.addSettings(command)
}

// addSettings leaves out the flags for the function and the plan, of which bench takes several.
func (s *sharedFlags) addSettings(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&s.given.Includes, "include", "I", nil, "search `DIR` for headers")
	flags.StringArrayVarP(&s.given.Defines, "define", "D", nil, "define the macro `NAME[=VALUE]`")
	flags.StringVar(&s.target, "target", "native", "the `CPU` to generate code for: "+target.Names)
	flags.BoolVar(&s.given.Serial, "serial", false, "use no threads")
	flags.BoolVar(&s.given.Reassociate, "reassociate", false, "let floating-point sums, minima and maxima be regrouped, which changes their rounding")
	flags.BoolVar(&s.given.Force, "force", false, "transform even where no gain is expected; the safety checks stay")
	completeWith(command, "target", strings.Split(target.Names, ", "))
	flags.SortFlags, command.PreRunE = false, refuseEmptyValues
}

// options checks the flags and reads the plan file.
func (s *sharedFlags) options() (pipeline.Options, error) {
	options := s.given
	var err error
	if options.Target, err = target.Lookup(s.target); err != nil {
		return options, err
	}
	definition := regexp.MustCompile(`^[\pL_$][\pL\d_$]*([(=].*)?$`)
	for _, define := range options.Defines {
		if !definition.MatchString(define) {
			return options, fmt.Errorf("-D needs NAME or NAME=VALUE on one line, not %q", define)
		}
	}
	if options.PlanFile != "" {
		options.Plan, err = readPlan(options.PlanFile)
	}
	return options, err
}

func readPlan(name string) (string, error) {
	text, err := readInput(name)
	if err == nil && isBlank(string(text)) {
		err = fmt.Errorf("the plan file %s is empty", name)
	}
	return string(text), failed(err)
}
