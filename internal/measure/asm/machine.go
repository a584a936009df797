package asm

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An effect is what an x86 instruction reads and writes. An operand is a register under its
// widest name, "flags", a constant such as "$1", or memory.
type effect struct {
	Instruction
	reads, writes []operand
}

type operand struct {
	register string
	constant uint64 // or the displacement of memory
	memory   bool   // at constant + register + index*scale
	index    string
	scale    uint64
}

func (in Instruction) moves() bool { return in.is("mov", "vmov", "cltq") }

func effectsOf(loop []Instruction) []effect {
	var effects []effect
	parse := operandParser()
	for _, in := range loop {
		var operands []operand
		for _, text := range in.Operands {
			operands = append(operands, parse(text, in.Target))
		}
		effects = append(effects, effectOf(in, operands))
	}
	return effects
}

func effectOf(in Instruction, operands []operand) effect {
	ax, dx, xmm0, flags := operand{register: "ax"}, operand{register: "dx"}, operand{register: "v0"}, operand{register: "flags"}
	e, n := effect{Instruction: in}, len(operands)
	switch {
	case in.IsCall():
		e.reads, e.writes = []operand{xmm0}, []operand{xmm0, ax}
	case in.is("cltq"):
		e.reads, e.writes = []operand{ax}, []operand{ax}
	case in.is("cltd", "cqto"):
		e.reads, e.writes = []operand{ax}, []operand{dx}
	case n == 0, in.IsJump(), in.is("prefetch", "push"):
	case n == 1 && in.Divides():
		e.reads, e.writes = append(operands, ax, dx), []operand{ax, dx}
	case n == 1 && in.is("mul", "imul"):
		e.reads, e.writes = append(operands, ax), []operand{ax, dx}
	case in.is("test", "comi", "ucomi", "vcomi", "vucomi", "kortest", "vptest") || in.is("cmp") && len(in.Mnemonic) <= len("cmpq"):
		e.reads, e.writes = operands, []operand{flags}
	case n > 1 && operands[0] == operands[1] && (strings.Contains(in.Mnemonic, "xor") || in.Mnemonic == "sub"): // makes zero
		e.writes = operands[n-1:]
	case in.overwrites():
		e.reads, e.writes = slices.Clone(operands[:n-1]), operands[n-1:]
	default:
		e.reads, e.writes = slices.Clone(operands), operands[n-1:]
	}
	if in.is("cmov", "set", "adc", "sbb") {
		e.reads = append(e.reads, flags)
	}
	return e
}

// overwrites reports whether the result does not depend on what its place held before.
func (in Instruction) overwrites() bool {
	if in.is("v") {
		merges := strings.HasSuffix(in.String(), "}") && !strings.HasSuffix(in.String(), "{z}")
		return !merges && !in.is("vfm", "vfnm", "vpdp", "vpternlog", "vpermi2", "vpermt2")
	}
	return in.is("mov", "lea", "cvt", "sqrt", "set", "pop", "pmov", "pshufd", "kmov", "lzcnt", "tzcnt") ||
		len(in.Operands) == 3 && !strings.HasPrefix(in.Operands[2], "%xmm")
}

func operandParser() func(text string, target uint64) operand {
	memory := regexp.MustCompile(`^\*?(-?0x\w+)?\((%\w+)?(?:,(%\w+),(\d))?\)`)
	register := regexp.MustCompile(`^%(?:[xyz]mm(\d+)|(r\d+|k\d)|[re]?(si|di|bp|sp)|[re]?([a-d])[xlh])`)
	widest := func(text string) string {
		switch parts := register.FindStringSubmatch(text); {
		case parts == nil:
			return ""
		case parts[1] != "":
			return "v" + parts[1]
		case parts[4] != "":
			return parts[4] + "x"
		default:
			return parts[2] + parts[3]
		}
	}
	return func(text string, target uint64) operand {
		switch parts := memory.FindStringSubmatch(text); {
		case parts == nil:
			return operand{register: widest(text), constant: number(strings.TrimPrefix(text, "$"))}
		case parts[2] == "%rip":
			return operand{memory: true, constant: target}
		default:
			return operand{widest(parts[2]), number(parts[1]), true, widest(parts[3]), number(parts[4])}
		}
	}
}

func number(text string) uint64 {
	digits, negative := strings.CutPrefix(text, "-")
	value, _ := strconv.ParseUint(digits, 0, 64)
	if negative {
		return -value
	}
	return value
}

// A result is what one execution of an instruction produced, and when.
type result struct {
	value     uint64
	ready     float64
	by        int     // the instruction's index in the loop
	waitedFor *result // the last of its operands to be ready, if the loop computed it
	reloaded  bool    // that operand came through memory
}

// A machine runs instructions with unlimited units.
type machine struct {
	latencies Latencies
	registers map[string]*result
	memory    map[uint64]*result
}

func (m *machine) run(index int, e effect) *result {
	r := &result{by: index}
	await := func(other *result, delay float64, reloaded bool) {
		if other.ready+delay > r.ready {
			r.ready, r.waitedFor, r.reloaded = other.ready+delay, other, reloaded
		}
	}
	var values []uint64
	for _, o := range e.reads {
		value := o.constant
		for _, name := range []string{o.register, o.index} {
			await(m.register(name), 0, false)
		}
		if o.memory {
			value = m.address(o)
		} else if o.register != "" {
			value = m.register(o.register).value
		}
		if o.memory && !e.is("lea") {
			stored := m.memory[value]
			if value = scramble("load", value); stored != nil {
				value = stored.value
				await(stored, m.reload(e), true)
			}
		}
		values = append(values, value)
	}
	r.value, r.ready = compute(e.Instruction, values), r.ready+m.latencies.of(e.Instruction)
	for _, o := range e.writes {
		if o.memory {
			m.memory[m.address(o)] = r
		} else if o.register != "" {
			m.registers[o.register] = r
		}
	}
	return r
}

func (m *machine) reload(e effect) float64 {
	if strings.Contains(e.String(), "mm") {
		return m.latencies.FloatReload
	}
	return m.latencies.IntReload
}

func (m *machine) register(name string) *result {
	if r, written := m.registers[name]; written {
		return r
	} else if name == "" {
		return &result{}
	}
	return &result{value: scramble(name)}
}

func (m *machine) address(o operand) uint64 {
	return o.constant + m.register(o.register).value + m.register(o.index).value*o.scale
}

// compute carries out the arithmetic that addresses are made of. Any other result is arbitrary,
// but the same for the same operands.
func compute(in Instruction, values []uint64) uint64 {
	switch one, two := len(values) == 1, len(values) == 2; {
	case one && (in.moves() || in.is("lea")):
		return values[0]
	case one && in.is("inc"):
		return values[0] + 1
	case one && in.is("dec"):
		return values[0] - 1
	case two && in.is("add"):
		return values[1] + values[0]
	case two && in.is("sub"):
		return values[1] - values[0]
	case two && in.is("imul"):
		return values[1] * values[0]
	case two && in.is("shl") && values[0] < 64:
		return values[1] << values[0]
	}
	return scramble(in.Mnemonic, values...)
}

func scramble(name string, values ...uint64) uint64 {
	hash, text := fnv.New64a(), []byte(name)
	for _, value := range values {
		text = strconv.AppendUint(append(text, ' '), value, 16)
	}
	hash.Write(text)
	return hash.Sum64()
}
