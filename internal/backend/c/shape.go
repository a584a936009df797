package c

import (
	"fmt"
	"strings"

	"polyloop/internal/loops"
)

// A shape is the type of a vector.
type shape struct {
	lane  loops.Type
	lanes int
}

func shapeOf(e *loops.Expr) shape { return shape{e.Type, e.Lanes} }

func (s shape) String() string { return fmt.Sprintf("%sx%d", typeTag(s.lane), s.lanes) }

func (s shape) bytes() int { return s.lane.Size() * s.lanes }

// of returns the shape with as many lanes of another type.
func (s shape) of(lane loops.Type) shape { return shape{lane, s.lanes} }

// mask returns the shape of a comparison of two vectors of shape s: each lane is 0 or -1.
func (s shape) mask() shape { return s.of(signedOfSize(s.lane.Size())) }

func signedOfSize(bytes int) loops.Type {
	return [...]loops.Type{1: loops.Int8, 2: loops.Int16, 4: loops.Int32, 8: loops.Int64}[bytes]
}

// list spells one item for each lane, with commas between them.
func (s shape) list(item func(lane int) string) string {
	items := make([]string, s.lanes)
	for lane := range items {
		items[lane] = item(lane)
	}
	return strings.Join(items, ", ")
}

func (l *library) vectorType(s shape) string {
	lane := typeName(s.lane)
	if s.lane.Unsigned() == loops.Uint64 {
		lane += " long" // as the x86 built-ins have it
	}
	return l.defineVector(s.String(), lane, s.bytes())
}

func (l *library) defineVector(key, lane string, bytes int) string {
	return l.define(vectorSection, key, fmt.Sprintf("typedef %s @ __attribute__((__vector_size__(%d)));", lane, bytes))
}

// vectorHelper defines the helper name_shape, which returns a vector of shape s. In its
// parameters and body, VECTOR, MASK and LANE stand for the types of s, its mask and its lanes.
func (l *library) vectorHelper(s shape, name, params string, body ...string) string {
	return l.shapedHelper(s, l.vectorType(s), name, params, body)
}

func (l *library) shapedHelper(s shape, result, name, params string, body []string) string {
	text := params + "\n" + strings.Join(body, "\n")
	if strings.Contains(text, "MASK") {
		text = strings.ReplaceAll(text, "MASK", l.vectorType(s.mask()))
	}
	if strings.Contains(text, "LANE") {
		text = strings.ReplaceAll(text, "LANE", l.elementType(s.lane))
	}
	lines := strings.Split(strings.ReplaceAll(text, "VECTOR", l.vectorType(s)), "\n")
	return l.helper(vectorSection, result, name+"_"+s.String(), lines[0], lines[1:]...)
}

// An instruction is one way to write the body of a helper, for compilers that have a built-in.
type instruction struct {
	builtin   string
	statement string
}

// firstAvailable returns a body that takes the first of the instructions that the
// compiler has, and otherwise the portable lines.
func firstAvailable(instructions []instruction, portable ...string) []string {
	if len(instructions) == 0 {
		return portable
	}
	var body []string
	directive := "#if"
	for _, in := range instructions {
		body = append(body, fmt.Sprintf("%s __has_builtin(%s)", directive, in.builtin), in.statement)
		directive = "#elif"
	}
	return append(append(append(body, "#else"), portable...), "#endif")
}

// laneByLane returns a body whose result has the given value in each lane $l.
func laneByLane(s shape, value string) []string {
	return []string{
		"VECTOR $result = {0};",
		fmt.Sprintf("for (int $l = 0; $l < %d; $l++)", s.lanes),
		"  $result[$l] = " + value + ";",
		"return $result;",
	}
}

// shuffle spells a vector whose lane l is lane source(l) of a and b laid end to end.
func (l *library) shuffle(s shape, a, b string, source func(lane int) int) string {
	l.define(vectorSection, "shuffle", `#ifdef __clang__
#define POLYLOOP_SHUFFLE(mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define POLYLOOP_SHUFFLE(mask, a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})
#endif`)
	return callOf("POLYLOOP_SHUFFLE", "MASK", a, b, s.list(func(lane int) string { return fmt.Sprint(source(lane)) })).text
}
