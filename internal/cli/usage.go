package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"polyloop/internal/pipeline"
)

// refuseUnknownTopics makes "help nonsense" wrong usage.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

// wordCommandError answers the likeliest first words that are no command.
func wordCommandError(first string, err error) error {
	switch {
	case first == "version":
		return errors.New("write polyloop --version")
	case filepath.Ext(first) == ".c" || namesGo(first):
		return fmt.Errorf("a command comes first, as in: polyloop opt %s", first)
	}
	return err
}

// wordFlagError says what a flag needs, and where one of the compiler's belongs.
func wordFlagError(command *cobra.Command, err error) error {
	invalid, _ := errors.AsType[*pflag.InvalidValueError](err)
	if _, found := errors.AsType[*strconv.NumError](err); found && invalid != nil && invalid.GetFlag().Value.Type() != "bool" {
		return fmt.Errorf("--%s needs a whole number, not %q", invalid.GetFlag().Name, invalid.GetValue())
	}
	unknown, found := errors.AsType[*pflag.NotExistError](err)
	if !found || !regexp.MustCompile(`^([OW]|[fm].{3}|std=)`).MatchString(unknown.GetSpecifiedShortnames()) {
		return err
	}
	switch flag := "-" + unknown.GetSpecifiedShortnames(); {
	case command.Flags().Lookup("cflags") != nil:
		return fmt.Errorf("%s is for the compiler; write --cflags=%[1]s", flag)
	case command.Flags().Lookup("target") != nil:
		return fmt.Errorf("%s is for the compiler that builds the output; here --target chooses the CPU", flag)
	case command.Name() == "cc":
		return fmt.Errorf("%s goes after the compiler, as in: polyloop cc gcc %[1]s", flag)
	}
	return err
}

// refuseEmptyValues fails on what is most likely a shell variable that was not set.
// For the compiler and its flags, an empty value means the default.
func refuseEmptyValues(command *cobra.Command, _ []string) (err error) {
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

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// oneFile accepts exactly one positional argument.
func oneFile(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one source file, not %d", command.Name(), len(args))
	}
	if namesGo(args[0]) && !pipeline.IsGo(args[0]) {
		return fmt.Errorf("%s takes one source file, and only opt takes packages such as %s", command.Name(), args[0])
	}
	if !pipeline.IsGo(args[0]) {
		return nil
	}
	if cc := command.Flags().Lookup("cc"); cc != nil && strings.Trim(cc.Value.String(), `["]`) != "" {
		return errors.New("--cc is for C files; Go is built with the go command")
	}
	noteUnused(command)
	return nil
}

// noteUnused warns of the shared flags that mean nothing for Go.
func noteUnused(command *cobra.Command) {
	if command.Flags().Changed("include") || command.Flags().Changed("define") {
		command.PrintErrln("polyloop: warning: -I and -D have no effect on Go")
	}
}

// completeWith has shells offer the values of a flag.
func completeWith(command *cobra.Command, flag string, values []string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
