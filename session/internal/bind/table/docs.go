package table

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"strings"
)

// Docs holds a package's doc comments: its own under "", a member's under its name, and a field's or a method's
// under "Type.Name".
type Docs map[string]string

// Add takes the comments of a file's exported names. The first comment for a name is kept.
func (d Docs) Add(file *ast.File) {
	if text := file.Doc.Text(); len(text) > len(d[""]) {
		d[""] = text
	}
	// The predeclared names are exported in all but spelling.
	exported := func(name *ast.Ident) bool { return name.IsExported() || file.Name.Name == "builtin" }
	put := func(owner string, name *ast.Ident, comments ...*ast.CommentGroup) {
		if text := cmp.Or(comments...).Text(); text != "" && exported(name) && d[owner+name.Name] == "" {
			d[owner+name.Name] = text
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			put(receiverPrefix(decl), decl.Name, decl.Doc)
		case *ast.GenDecl:
			// A group's comment is about all of it, so a comment beside one name says more.
			alone := decl.Doc
			if decl.Lparen.IsValid() {
				alone = nil
			}
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						put("", name, spec.Doc, alone, spec.Comment, decl.Doc)
					}
				case *ast.TypeSpec:
					put("", spec.Name, spec.Doc, alone, spec.Comment, decl.Doc)
					for _, field := range fieldsOf(spec.Type) {
						for _, name := range field.Names {
							put(spec.Name.Name+".", name, field.Doc, field.Comment)
						}
					}
				}
			}
		}
	}
}

func receiverPrefix(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for n := range ast.Preorder(fn.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}

func fieldsOf(t ast.Expr) []*ast.Field {
	switch t := t.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// Encode returns the comments as JSON, one a line and in order.
func (d Docs) Encode() []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	_ = encoder.Encode(d) // A map of strings always encodes.
	return []byte(text.String())
}
