package deps

import (
	"slices"

	"polyloop/internal/model"
	"polyloop/presburger"
)

// A Web is one use of a variable: writes and reads joined by the flow of values. Webs of
// one array share nothing but its memory.
type Web struct {
	Writers []*model.Statement
	Readers []Read
	// LiveIn is set if a reader may see a value from before the region.
	LiveIn bool
	// Private is the number of outer source loops that enclose the web and between whose
	// iterations no value flows. Each such iteration may have storage of its own.
	Private int
}

// WebOf returns the web that a source statement's write belongs to. The caller must not modify it.
func (a *Analysis) WebOf(writer *model.Statement) Web {
	if _, known := a.webs[writer]; !known {
		web := a.findWeb(writer)
		for _, member := range web.Writers {
			a.webs[member] = web
		}
	}
	return a.webs[writer]
}

func (a *Analysis) findWeb(writer *model.Statement) Web {
	dataflow := a.Dataflow(writer.Write.Array)
	web := Web{Writers: []*model.Statement{writer}, Private: len(writer.Loops)}
	rest := slices.Clone(dataflow.Flows)
	for {
		i := slices.IndexFunc(rest, func(f ValueFlow) bool {
			return slices.Contains(web.Writers, f.Writer) || slices.Contains(web.Readers, f.Reader) ||
				slices.Contains(web.Writers, f.Reader.Statement) && updates(f.Reader)
		})
		if i < 0 {
			break
		}
		web.add(rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
	web.LiveIn = slices.ContainsFunc(dataflow.LiveIn, func(r Read) bool {
		return slices.Contains(web.Readers, r) || slices.Contains(web.Writers, r.Statement) && updates(r)
	})
	return web
}

// updates reports whether the read is of the cell that its statement writes. The two are
// kept in one web, so that an accumulator stays in one place.
func updates(r Read) bool { return r.Access().SameCell(r.Statement.Write) }

func (w *Web) add(f ValueFlow) {
	writers := []*model.Statement{f.Writer}
	if updates(f.Reader) {
		writers = append(writers, f.Reader.Statement)
	}
	for _, writer := range writers {
		if !slices.Contains(w.Writers, writer) {
			w.Writers = append(w.Writers, writer)
		}
	}
	if !slices.Contains(w.Readers, f.Reader) {
		w.Readers = append(w.Readers, f.Reader)
	}
	for depth, loop := range w.Writers[0].Loops[:w.Private] {
		same := presburger.EQ(presburger.Var(loop.Counter), presburger.Var(loop.Counter+"'"))
		if !slices.Contains(f.Writer.Loops, loop) || !slices.Contains(f.Reader.Statement.Loops, loop) || !f.Pairs.Implies(same) {
			w.Private = depth
			return
		}
	}
}
