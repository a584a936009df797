package c

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"polyloop/internal/loops"
)

// typeName spells a scalar type. The prelude makes sure that long has 64 bits.
func typeName(t loops.Type) string {
	return [...]string{
		loops.Bool: "int",
		loops.Int8: "signed char", loops.Int16: "short", loops.Int32: "int", loops.Int64: "long",
		loops.Uint8: "unsigned char", loops.Uint16: "unsigned short",
		loops.Uint32: "unsigned", loops.Uint64: "unsigned long",
		loops.Float32: "float", loops.Float64: "double",
	}[t]
}

// typeTag abbreviates a type for the names of helpers: i32, u8, f64.
func typeTag(t loops.Type) string { return fmt.Sprintf("%c%d", t.String()[0], 8*t.Size()) }

// constant spells a Const in its own type, or as an int if that type is narrower.
func constant(e *loops.Expr) code {
	switch {
	case e.Type.IsFloat():
		return floatLiteral(e.Type, e.Float)
	case e.Type == loops.Uint64:
		return number(strconv.FormatUint(uint64(e.Int), 10) + "UL")
	case e.Type == loops.Uint32:
		return number(strconv.FormatUint(uint64(uint32(e.Int)), 10) + "U")
	case e.Type == loops.Int64:
		return signedLiteral(e.Int, "L")
	}
	return signedLiteral(e.Int, "")
}

// signedLiteral spells the least int and long as differences: C has no negative
// literals, and their magnitudes belong to a wider type.
func signedLiteral(value int64, suffix string) code {
	if value == math.MinInt64 || value == math.MinInt32 && suffix == "" {
		return code{fmt.Sprintf("(%d%s - 1)", value+1, suffix), postfix}
	}
	return number(strconv.FormatInt(value, 10) + suffix)
}

func floatLiteral(t loops.Type, value float64) code {
	suffix := ""
	if t == loops.Float32 {
		suffix, value = "f", float64(float32(value))
	}
	sign := ""
	if math.Signbit(value) {
		sign = "-"
	}
	switch {
	case math.IsNaN(value):
		return number(sign + "__builtin_nan" + suffix + `("")`)
	case math.IsInf(value, 0):
		return number(sign + "__builtin_inf" + suffix + "()")
	}
	digits := strconv.FormatFloat(value, 'g', -1, 8*t.Size())
	if !strings.ContainsAny(digits, ".e") {
		digits += ".0"
	}
	return number(digits + suffix)
}

func number(text string) code {
	if text[0] == '-' {
		return code{text, unary}
	}
	return code{text, postfix}
}

// stringLiteral quotes any bytes. A question mark is escaped lest it start a trigraph.
func stringLiteral(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\' || b == '?':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + `"`
}

// commentText returns text in printable ASCII, without anything that could end a
// comment, seem to open one, or join two lines.
func commentText(text string) string {
	var safe []byte
	previous := ' '
	for _, r := range text {
		switch {
		case r <= ' ':
			r = ' '
		case r > '~' || r == '\\':
			r = '_'
		}
		if pair := string(previous) + string(r); pair == "*/" || pair == "/*" || pair == "??" {
			safe = append(safe, ' ')
		}
		safe, previous = append(safe, byte(r)), r
	}
	return string(safe)
}
