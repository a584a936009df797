package launcher

import (
	"strings"
)

// A role is what an argument means to polyloop.
type role uint8

const (
	unknown    role = iota // it may change the language, so nothing is transformed
	input                  // a file
	neutral                // it bears on neither the macros nor the meaning of a loop
	dialect                // its effect shows in the predefined macros and search paths
	include                // -I
	forced                 // -include
	language               // -x
	output                 // -o
	dependency             // it asks for a dependency file
	prefixMap              // it renames files in the object
	noCode                 // the command makes no code
	checked                // the build checks or counts the user's own statements
)

// A flagKind lists flags of one role. A * ends a prefix. A flag that ends in _ takes a value,
// joined to it or as the next argument.
type flagKind struct {
	role     role
	patterns string
}

// flagKinds returns all the flags that polyloop knows. The first match counts. Any -fNAME
// or -mNAME stands for -fno-NAME or -mno-NAME too, unless that is listed.
func flagKinds() []flagKind {
	return []flagKind{
		{noCode, `-E -M -MM -fsyntax-only -### --version --help* -dump* -print-* --print-* --analyze`},
		{dependency, `-MD -MMD -MP -MF_ -MT_ -MQ_ -MJ_ -Wp,-MD,* -Wp,-MMD,* --serialize-diagnostics_`},
		{neutral, `-fno-sanitize* -fwrapv -fno-trapv -fstrict-overflow -fbuiltin -fno-rounding-math -fno-signaling-nans
			-fno-profile-* -fno-short-enums`},
		{checked, `-fsanitize* --coverage -coverage -fprofile-* -ftest-coverage -fcoverage-* -p -pg -finstrument-functions* -ftrapv`},
		{unknown, `-I- -fno-builtin -include-pch -isystem-after -objc* -undef -gen-* -gcc-* -emit-ast`},
		{prefixMap, `-ffile-prefix-map=* -fdebug-prefix-map=* -fmacro-prefix-map=*`},
		{include, `-I_`},
		{forced, `-include_`},
		{language, `-x_`},
		{output, `-o_`},
		{dialect, `-D_ -U_ -Wp,-D* -Wp,-U* -O* -std=* --std=* -ansi -pthread -nostdinc -B_ -iquote_ -isystem_ -idirafter_ -isysroot_
			--sysroot=* --sysroot_ --target=* -target_ --gcc-toolchain=* -specs=* -fopenmp -fopenmp=* -fopenmp-simd
			-fsigned-char -funsigned-char -fgnu89-inline -fPIC -fpic -fPIE -fpie -fexceptions -fstack-protector* -fcf-protection*
			-ffast-math -fmath-errno -ffinite-math-only -funsafe-math-optimizations -fassociative-math -freciprocal-math
			-fsigned-zeros -ftrapping-math -ffp-contract=* -fexcess-precision=* -finline
			-m32 -m64 -mx32 -march=* -mcpu=* -mtune=* -mfpmath=sse -mabi=lp64 -mlittle-endian -mmacosx-version-min=*
			-mmmx -msse* -mssse3 -mavx* -mfma -mf16c -mbmi* -mpopcnt -mlzcnt -maes -mpclmul -msha -mmovbe -madx -mcx16 -mcrc32`},
		{unknown, `-Wp,*`},
		{neutral, `-c -S -v -w -W* -pedantic -pedantic-errors -pipe -g* -Qunused-arguments -R* --param=* --param_ -emit-llvm
			-l_ -L_ -Xlinker_ -Xassembler_ -T_ -u_ -z_ -framework_ -shared* -static* -pie -no-pie -rdynamic -s -r -dynamiclib -fuse-ld=*
			-flto* -ffat-lto-objects -fuse-linker-plugin -fwhole-program -fvisibility=* -fsemantic-interposition -fplt -fcommon
			-ffunction-sections -fdata-sections -fomit-frame-pointer -fasynchronous-unwind-tables -funwind-tables
			-fstack-clash-protection -fstrict-aliasing -fdelete-null-pointer-checks -fident -fmerge-* -frandom-seed=*
			-fdiagnostics-* -fcolor-diagnostics -fansi-escape-codes -fmessage-length=* -fmax-errors=* -ferror-limit=* -fopt-info*
			-fdebug-* -fvar-tracking* -fstandalone-debug -frecord-gcc-switches -fverbose-asm -fstack-usage -fpermissive
			-funroll-* -ftree-* -fvectorize -fslp-vectorize -fvect-cost-model=* -finline-* -falign-* -fipa-* -fpeel-loops
			-fprefetch-loop-arrays -fstrict-flex-arrays* -ftrivial-auto-var-init=* -fzero-call-used-regs=*
			-mprefer-vector-width=* -mcmodel=* -mred-zone -momit-leaf-frame-pointer -mbranch-protection=* -moutline-atomics`},
	}
}

// classify returns the role of a flag, and the part of it before its value if it takes one.
func classify(flag string) (r role, name string) {
	for _, kind := range flagKinds() {
		for pattern := range strings.FieldsSeq(kind.patterns) {
			switch stem := strings.TrimRight(pattern, "*_"); {
			case flag != pattern && (stem == pattern || !strings.HasPrefix(flag, stem)):
			case strings.HasSuffix(pattern, "_"):
				return kind.role, stem
			default:
				return kind.role, ""
			}
		}
	}
	if strings.HasPrefix(flag, "-fno-") || strings.HasPrefix(flag, "-mno-") {
		return classify(flag[:len("-f")] + flag[len("-fno-"):])
	}
	return unknown, ""
}
