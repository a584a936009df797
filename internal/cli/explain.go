package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"polyloop/internal/pipeline"
	"polyloop/internal/report"
	"polyloop/internal/report/explanation"
)

type explainFlags struct {
	sharedFlags
	sections  []string
	sizes     sizesFlag
	all, json bool
	page      string
}

func explainCommand() *cobra.Command {
	var e explainFlags
	command := &cobra.Command{
		Use:   "explain FILE",
		Short: "Show what is done to the loops of a file, and why",
		Long: `Say for each region of a C or Go file what "polyloop opt" does to it, why, and under
which checks; or what blocks it and what to change. --show adds the polyhedral model, and -p lists
the instances and the addresses that they touch at the given sizes, before and after.
--html draws all of it: the iteration space, dependences, tiles, waves and the order of accesses.`,
		Example: `  polyloop explain kernel.c
  polyloop explain --show domains,dependences kernel.c
  polyloop explain -p N=4 examples/odd-columns.c
  polyloop explain --plan 'skew(j, i, 1); tile(i, j, 4, 4)' --html kernel.html kernel.c
  polyloop explain --json kernel.go`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			options, err := e.options()
			if err != nil {
				return err
			}
			if err := e.chooseSections(); err != nil {
				return err
			}
			if err := checkOutput(e.page, args[0], options.PlanFile); err != nil {
				return err
			}
			return failed(e.run(args[0], options, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&e.sections, "show", nil, "add these `PARTS`: "+strings.Join(report.ExplanationSections(), ", "))
	flags.BoolVarP(&e.all, "all", "a", false, "show all parts")
	flags.VarP(&e.sizes, "param", "p", "list or draw the instances at the size `NAME=VALUE`, such as N=4")
	flags.BoolVar(&e.json, "json", false, "print everything as JSON")
	flags.StringVar(&e.page, "html", "", "write a page with pictures, which needs no network, to `FILE`")
	completeWith(command, "show", report.ExplanationSections())
	e.addTo(command)
	return command
}

func (e *explainFlags) chooseSections() error {
	known := report.ExplanationSections()
	for _, name := range e.sections {
		if !slices.Contains(known, name) && name != "all" {
			return fmt.Errorf("there is no part %q to show; the parts are %s", name, strings.Join(known, ", "))
		}
	}
	if e.all || slices.Contains(e.sections, "all") {
		e.sections = known
	}
	if len(e.sizes.Sizes) > 0 && (e.page == "" || e.json) {
		e.sections = append(e.sections, "instances")
	}
	return nil
}

func (e *explainFlags) run(name string, options pipeline.Options, stdout, stderr io.Writer) error {
	result, err := optimiseInMemory(name, options, stderr)
	if err != nil {
		return err
	}
	file, err := explanation.Of(result, explanation.Options{Target: options.Target.Name, Sizes: e.sizes.Sizes,
		Trace: slices.Contains(e.sections, "instances"), Picture: e.page != "", Brief: len(e.sections) == 0 && e.page == "" && !e.json})
	if err != nil {
		return err
	}
	return e.write(file, stdout)
}

func (e *explainFlags) write(file *explanation.File, stdout io.Writer) error {
	free, err := writePage(e.page, stdout, func(w io.Writer) error { return report.ExplanationPage(w, file) })
	if err != nil || !free {
		return err
	}
	if e.json {
		return report.JSON(stdout, file)
	}
	return report.ExplanationText(stdout, file, e.sections)
}
