package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
	flags.StringArrayVarP(&s.given.Includes, "include", "I", nil, "search `DIR` for headers")
	flags.StringArrayVarP(&s.given.Defines, "define", "D", nil, "define the macro `NAME[=VALUE]`")
	flags.StringVar(&s.given.Func, "func", "", "look only at the function `NAME`")
	flags.StringVar(&s.target, "target", "native", "the `CPU` to generate code for: "+target.Names)
	flags.BoolVar(&s.given.Serial, "serial", false, "use no threads")
	flags.BoolVar(&s.given.Reassociate, "reassociate", false, "let floating-point sums, minima and maxima be regrouped, which changes their rounding")
	flags.BoolVar(&s.given.Force, "force", false, "transform even where no gain is expected; the safety checks stay")
	flags.StringVar(&s.given.Plan, "plan", "", "apply these `STEPS` and no automatic ones; implies --force")
	flags.StringVar(&s.given.PlanFile, "plan-file", "", "read the plan from `FILE`")
	command.MarkFlagsMutuallyExclusive("plan", "plan-file")
	checkValues(command)
}

// checkValues makes a command refuse what is not a number where one is needed, and an empty value,
// which is most likely a shell variable that was not set. For the compiler and its flags, that means the default.
func checkValues(command *cobra.Command) {
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		invalid, _ := errors.AsType[*pflag.InvalidValueError](err)
		if _, found := errors.AsType[*strconv.NumError](err); found && invalid != nil && invalid.GetFlag().Value.Type() != "bool" {
			return fmt.Errorf("--%s needs a whole number, not %q", invalid.GetFlag().Name, invalid.GetValue())
		}
		return err
	})
	command.PreRunE = func(command *cobra.Command, _ []string) (err error) {
		command.Flags().Visit(func(flag *pflag.Flag) {
			values := []string{flag.Value.String()}
			if repeated, ok := flag.Value.(pflag.SliceValue); ok {
				values = repeated.GetSlice()
			}
			if flag.Name != "cc" && flag.Name != "cflags" && slices.ContainsFunc(values, isBlank) {
				err = fmt.Errorf("--%s is empty", flag.Name)
			}
		})
		return err
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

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

// oneFile accepts exactly one positional argument.
func oneFile(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one source file, not %d", command.Name(), len(args))
	}
	if namesGo(args[0]) && !pipeline.IsGo(args[0]) {
		return fmt.Errorf("%s takes one source file, and only opt takes packages such as %s", command.Name(), args[0])
	}
	if pipeline.IsGo(args[0]) {
		noteUnused(command)
	}
	return nil
}

// noteUnused warns of the shared flags that mean nothing for Go.
func noteUnused(command *cobra.Command) {
	if command.Flags().Changed("include") || command.Flags().Changed("define") {
		command.PrintErrln("polyloop: warning: -I and -D have no effect on Go")
	}
}
