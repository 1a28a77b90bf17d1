// Package check parses a cell, type-checks it against what earlier cells declared, and builds its SSA form.
//
// Each cell is checked as a package of its own, into which the earlier declarations that it mentions are copied.
// A cell that fails therefore changes nothing, and the cost of a cell does not depend on how many came before.
// A type keeps its identity from copy to copy through the position of its declaration.
package check

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sluice/sluice/session/internal/cellgraph"
)

// Scope holds what a session's cells have declared.
type Scope struct {
	// Files resolves the positions of all cells.
	Files *token.FileSet

	// mu keeps drafts, which come from any goroutine, apart from declarations.
	mu      sync.RWMutex
	symbols map[string]*symbol
	named   map[token.Pos]*namedType
	// dotImports are the packages whose members are in scope unqualified.
	dotImports []*types.Package
	cells      int
	// texts holds the cells' source, in order.
	texts []text
	// restated maps where an unchanged type, or its field, was first declared to where it last was.
	restated map[token.Pos]token.Pos
	// conducts has what a call of each function and method does, by the position of its name.
	conducts map[token.Pos]conduct
}

// symbol is a name in scope. It stays the same symbol when it is declared again with the same type.
type symbol struct {
	object types.Object
	// born is the position of its first declaration. It is negative if no cell has that, and zero for an import.
	born token.Pos
	cell int
	// uses are the symbols that its code refers to.
	uses map[*symbol]bool
}

// namedType is a type declared at the top of a cell, whether or not its name still means it.
type namedType struct {
	named    *types.Named
	cellName string
	methods  []*method
}

type method struct {
	symbol
	// withType says that the method came in a cell that declared its type, so it goes when that cell runs again.
	withType bool
}

// NewScope returns an empty scope.
func NewScope() *Scope {
	s := &Scope{Files: token.NewFileSet()}
	s.Reset()
	return s
}

// Reset forgets every declaration. Positions go on from where they were, so no later type is taken for an earlier one.
func (s *Scope) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.symbols, s.named, s.dotImports = map[string]*symbol{}, map[token.Pos]*namedType{}, nil
	s.texts, s.restated, s.conducts = nil, map[token.Pos]token.Pos{}, map[token.Pos]conduct{}
}

// Declared returns what cells have declared, other than imports, in order of name.
func (s *Scope) Declared() (objects []types.Object) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, name := range slices.Sorted(maps.Keys(s.symbols)) {
		object := s.symbols[name].object
		if _, isImport := object.(*types.PkgName); !isImport && inCell(object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// Lookup returns what a name means and how the graph of cells knows it. The object is nil if it is not declared.
func (s *Scope) Lookup(name string) (types.Object, []cellgraph.Key) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if sym := s.symbols[name]; sym != nil {
		return sym.object, appendKey(nil, sym)
	}
	return nil, nil
}

// Keep returns a function that gives a declared name back the meaning that it has now.
func (s *Scope) Keep(name string) (restore func()) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	sym := s.symbols[name]
	if sym == nil {
		return func() {}
	}
	state := *sym
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		*sym, s.symbols[name] = state, sym
	}
}

// Predeclare puts a variable in scope.
func (s *Scope) Predeclare(name string, typ types.Type) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cells++
	s.symbols[name] = &symbol{object: types.NewVar(token.NoPos, nil, name, typ), born: token.Pos(-s.cells)}
}

// superseded reports whether the type's name has come to mean something else.
func (s *Scope) superseded(t *namedType) bool {
	current := s.symbols[t.named.Obj().Name()]
	return current == nil || current.object.Pos() != t.named.Obj().Pos()
}

// put declares a symbol and returns a warning if code that stays in scope refers to the one it displaces.
func (s *Scope) put(sym *symbol, cell int) (warning string) {
	name := sym.object.Name()
	old := s.symbols[name]
	s.symbols[name] = sym
	if old == nil || old == sym {
		return ""
	}
	if _, isImport := old.object.(*types.PkgName); isImport {
		return ""
	}
	users := s.usersOf(old, cell)
	if users == nil {
		return ""
	}
	return fmt.Sprintf("warning: %s still %s the earlier %s; declare %s again to use the new one",
		strings.Join(users, ", "), plural(len(users), "uses", "use"), name, plural(len(users), "it", "them"))
}

// usersOf names the code from before the given cell that refers to used.
func (s *Scope) usersOf(used *symbol, cell int) []string {
	users := map[string]bool{}
	for name, sym := range s.symbols {
		if sym.cell < cell && sym.uses[used] {
			users[name] = true
		}
	}
	for _, t := range s.named {
		for _, m := range t.methods {
			if m.cell < cell && m.uses[used] && !s.superseded(t) {
				users[t.named.Obj().Name()+"."+m.object.Name()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(users))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}
