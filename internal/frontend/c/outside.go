package c

import (
	"fmt"

	"modernc.org/cc/v4"

	"polyloop/internal/diag"
	"polyloop/internal/loops"
)

// isReachable reports whether a store through some pointer could change the object p.
func (t *translator) isReachable(p path) bool {
	if p.field {
		return true
	}
	if p.typ.Kind() != cc.Ptr && p.typ.Attributes().IsConst() {
		return false
	}
	return !t.isAlwaysAutomatic(p.root) || t.fn.reachable[p.root] || t.mayTakeAddress(p.root)
}

// classifyOutsiders sets Shared and LiveOut.
func (t *translator) classifyOutsiders() {
	unseen := t.unseenLaterWords()
	for _, v := range t.outside {
		root := v.path.root
		if v.Rank == 0 {
			v.Shared = t.isReachable(v.path)
			v.LiveOut = v.Shared
		} else {
			v.LiveOut = v.Rows != nil || v.path.field || root.IsParam() || root.Type().Kind() != cc.Array || t.fn.reachable[root] ||
				t.fn.usesIn(root, span{0, t.span.first - 1}) || t.mayTakeAddress(root)
		}
		v.LiveOut = v.LiveOut || t.mayBeReadLater(root, unseen)
		if t.unseenSpecifiers(root)["volatile"] {
			refuse(v.Pos, "work on a plain copy", "%s is volatile in some builds", root.Name())
		}
		if v.Shared && !v.path.field && (t.isConditional(root) || t.history.MayReplace(root.Name())) {
			// In another build it may be a constant, which has no address.
			v.Source = fmt.Sprintf("__builtin_choose_expr(__builtin_constant_p(%[1]s), (%[2]s){%[1]s}, %[1]s)", v.Source, basicName(v.path.typ))
		}
		if root.IsRegister() && v.path.field && !v.path.indirect {
			refuseRegister(v)
		}
		t.origins[v.Source] = origin{path: &v.path}
	}
}

// mayBeReadLater reports whether, in some build, code after the region may read d by its name.
func (t *translator) mayBeReadLater(d *cc.Declarator, unseen map[string]bool) bool {
	return !t.isAlwaysAutomatic(d) || unseen[d.Name()] || t.liveAfter(d)
}

func refuseRegister(v outsider) {
	refuse(v.Pos, "remove the word register", "the kernel needs the address of %s, which is a register variable", v.path.root.Name())
}

// anchors returns the pointers in memory that a store in body could change, as one of bytes may.
func (t *translator) anchors(body []loops.Stmt) []*loops.Var {
	mayAlias := t.options.LooseAliasing
	loops.WalkStores(body, func(v *loops.Var, _ diag.Pos) { mayAlias = mayAlias || v.Rank > 0 && v.Type.Size() == 1 })
	if !mayAlias {
		return nil
	}
	var anchors []*loops.Var
	for _, v := range t.movable {
		if v.path.root.IsRegister() && !v.path.indirect {
			refuseRegister(v)
		}
		anchors = append(anchors, v.Var)
	}
	return anchors
}

// checkRegisters refuses the region if a kernel would need the address of a register scalar.
func (t *translator) checkRegisters(body []loops.Stmt) {
	for _, v := range t.outside {
		if v.Rank > 0 || v.path.field || !v.path.root.IsRegister() {
			continue
		}
		needsAddress := v.Shared
		loops.WalkStores(body, func(stored *loops.Var, _ diag.Pos) { needsAddress = needsAddress || stored == v.Var && v.LiveOut })
		if needsAddress {
			refuseRegister(v)
		}
	}
}
