// Operations runs each suite in assembly and in Go, and prints the operations that differ.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand"
	"strconv"
	"strings"
	"unsafe"
)

const elements, margin, stretch = 512, 512, 64 * 512

type suite struct {
	lane            string
	assembly, plain func(a, b, out unsafe.Pointer) bool
	operations      []operation
}

type operation struct{ result, text string }

func sizeOf(lane string) int {
	bits, _ := strconv.Atoi(strings.TrimLeft(lane, "uintfloat"))
	return bits / 8
}

// operands returns numbers of every magnitude, and those at which operations change their ways.
func operands(lane string, random *rand.Rand) []byte {
	size := sizeOf(lane)
	special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.5, -0.5, 7, 5, 1 << 31, -1 << 31, 1 << 32, 1 << 63, 1 << 64}
	var data []byte
	for i := 0; i < elements+2*margin; i++ {
		bits, x := uint64(int64(random.Uint64())>>random.Intn(64)), math.Ldexp(random.NormFloat64(), random.Intn(70))
		if random.Intn(3) == 0 {
			bits, x = uint64(random.Intn(2))<<(8*size-1)+uint64(random.Intn(3)-1), special[random.Intn(len(special))]
		}
		switch lane {
		case "float32":
			bits = uint64(math.Float32bits(float32(x)))
		case "float64":
			bits = math.Float64bits(x)
		}
		data = append(data, binary.LittleEndian.AppendUint64(nil, bits)[:size]...)
	}
	return data
}

func isNaN(lane string, data []byte) bool {
	p := unsafe.Pointer(&data[0])
	return lane == "float32" && math.IsNaN(float64(*(*float32)(p))) || lane == "float64" && math.IsNaN(*(*float64)(p))
}

func main() {
	random := rand.New(rand.NewSource(1))
	for _, s := range suites {
		a, b := operands(s.lane, random), operands(s.lane, random)
		got := bytes.Repeat([]byte{0x55}, stretch*len(s.operations))
		want, first := bytes.Clone(got), margin*sizeOf(s.lane)
		if !s.assembly(unsafe.Pointer(&a[first]), unsafe.Pointer(&b[first]), unsafe.Pointer(&got[0])) {
			fmt.Println("unsupported")
			return
		}
		s.plain(unsafe.Pointer(&a[first]), unsafe.Pointer(&b[first]), unsafe.Pointer(&want[0]))
		for i, op := range s.operations {
			size := sizeOf(op.result)
			for at := i * stretch; at < (i+1)*stretch; at += size {
				if x, y := got[at:at+size], want[at:at+size]; !bytes.Equal(x, y) && !(isNaN(op.result, x) && isNaN(op.result, y)) {
					fmt.Printf("%s\n\tbyte %d: got %x, want %x\n", op.text, at%stretch, x, y)
					break
				}
			}
		}
	}
	fmt.Println("ok")
}
