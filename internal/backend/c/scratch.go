package c

import (
	"fmt"
	"strings"

	"polyloop/internal/loops"
	"polyloop/internal/target"
)

// sizeLimit is where products of lengths saturate. No allocation is that large, and
// thousands of such lengths can be scaled to bytes and added without overflow.
const sizeLimit = "1L << 48"

// allocate carves the buffers out of one block of the heap and returns the block's
// name, or "" if there are no buffers.
func (f *function) allocate(buffers []loops.Buffer) string {
	if len(buffers) == 0 {
		return ""
	}
	f.comment("Scratch memory.")
	bindings := make([]binding, len(buffers))
	lengths := make([]string, len(buffers))
	sizes := make([]string, len(buffers))
	for i, b := range buffers {
		bindings[i].name = f.newName(b.Var.Name)
		lengths[i] = f.newName(b.Var.Name + "_length")
		f.line("const long %s = %s;", lengths[i], f.paddedLength(b))
		if b.PerThread {
			bindings[i].part = lengths[i]
			lengths[i] = f.saturatingProduct(f.threadCount(), lengths[i])
		}
		sizes[i] = fmt.Sprintf("%d * %s", elementSize(b.Var), lengths[i])
	}
	block := f.newName("scratch")
	f.line("char *const %s = %s(%s);", block, f.allocator(), strings.Join(sizes, " + "))
	f.giveUpIf("!" + block)
	next := fmt.Sprintf("%s + (-(unsigned long)%[1]s & %d)", block, target.CacheLine-1)
	for i, b := range buffers {
		f.line("%s *const %s = (void *)(%s);", f.storedType(b.Var), bindings[i].name, next)
		f.scope.bindings[b.Var] = bindings[i]
		next = bindings[i].name + " + " + lengths[i]
	}
	return block
}

func elementSize(v *loops.Var) int { return v.Type.Size() * max(v.Lanes, 1) }

// paddedLength spells the length of a buffer, rounded up to whole cache lines.
func (f *function) paddedLength(b loops.Buffer) string {
	length := "1"
	for _, extent := range b.Extents {
		length = f.saturatingProduct(length, f.converted(extent).text)
	}
	perLine := target.CacheLine / elementSize(b.Var)
	return fmt.Sprintf("(%s + %d) & -%d", length, perLine-1, perLine)
}

func (l *library) saturatingProduct(a, b string) string {
	return callOf(l.helper(scalarSection, "long", "times", "long $a, long $b",
		"long $product;",
		"if (__builtin_mul_overflow($a, $b, &$product) || $product < 0 || $product > "+sizeLimit+")",
		"  return "+sizeLimit+";",
		"return $product;"), a, b).text
}

// allocator returns a helper that allocates bytes with room to align them, or gives null.
func (l *library) allocator() string {
	return l.helper(scalarSection, "char *", "allocate", "long $bytes",
		fmt.Sprintf("return $bytes < %s ? __builtin_malloc($bytes + %d) : 0;", sizeLimit, target.CacheLine-1))
}
