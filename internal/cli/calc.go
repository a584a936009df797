package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"polyloop/internal/calc"
	"polyloop/internal/diag"
)

func calcCommand() *cobra.Command {
	var files []string
	command := &cobra.Command{
		Use:   "calc [EXPR | FILE]...",
		Short: "Calculate with integer sets and maps",
		Long: `Evaluate expressions over integer sets and maps, in the notation of isl and iscc. They come
from the arguments and files in order or, if there are none, from standard input.

  A + B   A - B   A * B     union, difference, intersection; all from left to right
  M * S   M(S)    M . N     restrict the domain, apply, compose (M first)
  M^-1    dom M   ran M     inverse, domain, range
  deltas M                  the differences between image and source
  lexmin A   lexmax A       the first and the last point, or image
  A = B   A <= B   A < B    True or False
  card S                    the number of points
  codegen A                 the loops that scan a set or a schedule
  NAME := A                 keep a value

A statement ends with ";" or with its line, and "#" starts a comment.`,
		Example: `  polyloop calc 'card { [i, j] : 0 <= j <= i < 1000 }'
  polyloop calc 'codegen [n] -> { S[i, j] -> [j, i] : 0 <= j <= i < n }'
  polyloop calc definitions.iscc 'deltas (Write . Read^-1)'
  polyloop calc`,
		RunE: func(command *cobra.Command, args []string) error {
			calculator := calc.New(command.OutOrStdout(), command.ErrOrStderr())
			if len(args)+len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) {
				return failed(converse(calculator))
			}
			return failed(calculate(calculator, files, args, command.InOrStdin()))
		},
	}
	command.Flags().StringArrayVarP(&files, "file", "f", nil, "first run the statements in `FILE`")
	return command
}

func calculate(calculator *calc.Calculator, files, args []string, stdin io.Reader) error {
	if len(files)+len(args) == 0 {
		args = []string{"-"}
	}
	for i, source := range append(files, args...) {
		var err error
		_, missing := os.Stat(source)
		switch {
		case source == "-":
			err = calculator.Run("<stdin>", stdin)
		// With nothing defined yet, an expression must have a set or a map in it.
		case i < len(files) || missing == nil || i == 0 && strings.TrimSpace(source) != "" && !strings.ContainsAny(source, "{[(;"):
			err = calculateFile(calculator, source)
		default:
			err = calculator.Run("<argument>", strings.NewReader(source))
		}
		if err != nil {
			return err
		}
	}
	if calculator.Failures > 0 {
		return fmt.Errorf("%s failed", diag.Count(calculator.Failures, "statement"))
	}
	return nil
}

func calculateFile(calculator *calc.Calculator, name string) error {
	text, err := readInput(name)
	if err != nil {
		return err
	}
	return calculator.Run(name, strings.NewReader(string(text)))
}

// converse runs lines as they are typed, with editing and history, until the input ends.
func converse(calculator *calc.Calculator) error {
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	for pos := (diag.Pos{File: "<stdin>", Line: 1}); ; pos.Line++ {
		if terminal.SetPrompt("... "); calculator.IsComplete() {
			calculator.Flush()
			terminal.SetPrompt("> ")
		}
		line, err := readTyped(terminal)
		if errors.Is(err, io.EOF) || line == "quit" || line == "exit" {
			return nil
		} else if err != nil {
			return err
		}
		calculator.Line(pos, line)
	}
}

// readTyped keeps the terminal raw only while a line is edited, so that Ctrl-C can stop a calculation.
func readTyped(terminal *term.Terminal) (string, error) {
	input := int(os.Stdin.Fd())
	if width, height, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		_ = terminal.SetSize(width, height) // it fails only in redrawing
	}
	state, err := term.MakeRaw(input)
	if err != nil {
		return "", err
	}
	line, err := terminal.ReadLine()
	return strings.TrimSpace(line), errors.Join(err, term.Restore(input, state))
}
