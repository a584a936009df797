// Package asm reads machine code as GNU objdump prints it: it finds loops, and what they compute
// and wait for. Loops are found on x86-64 and arm64; the rest knows x86-64 alone.
package asm

import (
	"context"
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"polyloop/internal/diag"
)

// An Instruction is one line of a disassembly.
type Instruction struct {
	Address  uint64
	Mnemonic string
	Operands []string
	Target   uint64 // of a jump or call, or of an operand relative to %rip; else 0
	Symbol   string // objdump's name for the Target
	Pos      diag.Pos
}

func (in Instruction) String() string {
	text := strings.TrimSpace(in.Mnemonic + " " + strings.Join(in.Operands, ","))
	if in.IsCall() && in.Symbol != "" {
		text = in.Mnemonic + " " + in.Symbol
	}
	return text
}

// A Function is the code of one symbol, in the order of addresses.
type Function struct {
	Name string
	Code []Instruction
}

// Disassemble returns the functions of an executable: the named one, or all if the name is empty.
func Disassemble(ctx context.Context, binary, name string) ([]Function, error) {
	which := "--disassemble"
	if name != "" {
		which += "=" + name
	}
	text, err := exec.CommandContext(ctx, "objdump", which, "--line-numbers", "--no-show-raw-insn", "--", binary).Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("objdump is not on PATH; install GNU binutils")
	} else if err != nil {
		return nil, fmt.Errorf("objdump, which must be GNU's, failed: %w", err)
	}
	functions := Parse(string(text))
	if table := goLines(binary); table != nil {
		for _, f := range functions {
			for i, in := range f.Code {
				f.Code[i].Pos.File, f.Code[i].Pos.Line, _ = table.PCToLine(in.Address)
			}
		}
	}
	return functions, nil
}

// goLines returns the runtime's own table of a Go program's lines, or nil for any other program.
// Some versions of objdump find no lines in Go's DWARF.
func goLines(binary string) *gosym.Table {
	file, err := elf.Open(binary)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }() // it was only read
	lines, code := file.Section(".gopclntab"), file.Section(".text")
	if lines == nil || code == nil {
		return nil
	}
	data, err := lines.Data()
	if err != nil {
		return nil
	}
	table, _ := gosym.NewTable(nil, gosym.NewLineTable(data, code.Addr))
	return table
}

// Parse reads the output of objdump.
func Parse(text string) []Function {
	var (
		heading     = regexp.MustCompile(`^[[:xdigit:]]+ <(.+)>:$`)
		position    = regexp.MustCompile(`^(\S.*):(\d+)(?: \(discriminator \d+\))?$`)
		instruction = regexp.MustCompile(`^\s+([[:xdigit:]]+):\s+(?:(?:cs|ds|data16|notrack|bnd|\{e?vex\}) )*(\S+)\s*(.*)$`)
		reference   = regexp.MustCompile(`(\s*# )?\b([[:xdigit:]]+) <(.+)>.*$`)
		operand     = regexp.MustCompile(`(?:[^,(\[]|\([^)]*\)|\[[^\]]*\])+`)
		functions   []Function
		pos         diag.Pos
	)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if fields := instruction.FindStringSubmatch(line); fields != nil && len(functions) > 0 {
			in := Instruction{Address: hex(fields[1]), Mnemonic: fields[2], Pos: pos}
			operands, _, _ := strings.Cut(fields[3], "\t//")
			if ref := reference.FindStringSubmatch(operands); ref != nil {
				in.Target, in.Symbol = hex(ref[2]), ref[3]
				if operands = strings.TrimSuffix(operands, ref[0]); ref[1] == "" {
					operands += ref[2]
				}
			}
			for _, text := range operand.FindAllString(operands, -1) {
				in.Operands = append(in.Operands, strings.TrimSpace(text))
			}
			last := &functions[len(functions)-1]
			last.Code = append(last.Code, in)
		} else if fields := heading.FindStringSubmatch(line); fields != nil {
			functions, pos = append(functions, Function{Name: fields[1]}), diag.Pos{}
		} else if fields := position.FindStringSubmatch(line); fields != nil {
			pos.File = fields[1]
			pos.Line, _ = strconv.Atoi(fields[2])
		}
	}
	return functions
}

func hex(digits string) uint64 {
	value, _ := strconv.ParseUint(digits, 16, 64)
	return value
}

func (in Instruction) is(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(in.Mnemonic, prefix) {
			return true
		}
	}
	return false
}

// IsJump reports whether the instruction is a jump, with a condition or without.
func (in Instruction) IsJump() bool {
	return in.is("j", "b.", "cbz", "cbnz", "tbz", "tbnz") || in.Mnemonic == "b"
}

// IsCall reports whether the instruction calls a function.
func (in Instruction) IsCall() bool { return in.is("call") || in.Mnemonic == "bl" }

// IsPadding reports whether the instruction only aligns the next.
func (in Instruction) IsPadding() bool { return in.is("nop") || in.String() == "xchg %ax,%ax" }

// Divides reports whether the instruction runs in the divider, as square roots do too.
func (in Instruction) Divides() bool {
	return in.is("div", "idiv", "vdiv", "sqrt", "vsqrt", "fdiv", "fsqrt", "sdiv", "udiv")
}

func (in Instruction) fallsThrough() bool {
	return !in.is("jmp", "ret", "ud2", "int3") && in.Mnemonic != "b"
}
