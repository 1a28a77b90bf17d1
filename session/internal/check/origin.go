package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"sort"
)

// text is the source of a cell whose positions begin at start.
type text struct {
	start token.Pos
	code  string
}

// keepText remembers the cell's source, and that it is now where its unchanged types are written.
func (cell *Cell) keepText() {
	s, c := cell.scope, cell.checker
	s.texts = append(s.texts, text{c.syntax.start, cell.code})
	for _, spec := range c.syntax.typeSpecs() {
		if !c.unchanged[spec.Name.Name] {
			continue
		}
		old := s.symbols[spec.Name.Name].object
		s.restated[old.Pos()] = spec.Name.Pos()
		written, ok := spec.Type.(*ast.StructType)
		if !ok {
			continue
		}
		for _, field := range written.Fields.List {
			for _, name := range field.Names {
				if member, _, _ := types.LookupFieldOrMethod(old.Type(), true, old.Pkg(), name.Name); member != nil {
					s.restated[member.Pos()] = name.Pos()
				}
			}
		}
	}
}

// Origin returns the source of the cell that declares an object, this one or an earlier one, and the place of the
// name in it. The place is invalid for an object of a package.
func (d *Draft) Origin(object types.Object) (code string, at token.Position) {
	pos := object.Pos()
	if !inCell(object) || !pos.IsValid() {
		return "", at
	}
	if pos >= d.text.start {
		return d.text.code, d.checker.scope.Files.Position(pos)
	}
	s := d.session
	s.mu.RLock()
	defer s.mu.RUnlock()
	if later, ok := s.restated[pos]; ok {
		pos = later
	}
	i := sort.Search(len(s.texts), func(i int) bool { return s.texts[i].start > pos })
	if i == 0 {
		return "", at
	}
	return s.texts[i-1].code, s.Files.Position(pos)
}
