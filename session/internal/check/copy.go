package check

import (
	"go/token"
	"go/types"
)

// copier brings the objects of earlier cells into the package of a new one.
type copier struct {
	scope *Scope
	pkg   *types.Package
	// keep chooses the methods that the copy of a type has.
	keep func(*namedType, *method) bool

	named      map[token.Pos]*types.Named
	parameters map[*types.TypeParam]*types.TypeParam
}

func (c *copier) object(object types.Object) types.Object {
	pos, name := object.Pos(), object.Name()
	switch object := object.(type) {
	case *types.Var:
		return types.NewVar(pos, c.pkg, name, c.typ(object.Type()))
	case *types.Const:
		return types.NewConst(pos, c.pkg, name, c.typ(object.Type()), object.Val())
	case *types.Func:
		return types.NewFunc(pos, c.pkg, name, c.signature(object.Signature(), nil))
	case *types.PkgName:
		return types.NewPkgName(pos, c.pkg, name, object.Imported())
	}
	alias, ok := object.Type().(*types.Alias)
	if !ok {
		return c.typ(object.Type()).(*types.Named).Obj()
	}
	parameters := c.typeParameters(alias.TypeParams())
	copied := types.NewAlias(types.NewTypeName(pos, c.pkg, name, nil), c.typ(alias.Rhs()))
	copied.SetTypeParams(parameters)
	return copied.Obj()
}

func (c *copier) typ(t types.Type) types.Type {
	switch t := t.(type) {
	case *types.Pointer:
		return types.NewPointer(c.typ(t.Elem()))
	case *types.Slice:
		return types.NewSlice(c.typ(t.Elem()))
	case *types.Array:
		return types.NewArray(c.typ(t.Elem()), t.Len())
	case *types.Map:
		return types.NewMap(c.typ(t.Key()), c.typ(t.Elem()))
	case *types.Chan:
		return types.NewChan(t.Dir(), c.typ(t.Elem()))
	case *types.Signature:
		return c.signature(t, nil)
	case *types.Struct:
		return c.structure(t)
	case *types.Interface:
		return c.iface(t)
	case *types.Union:
		var terms []*types.Term
		for term := range t.Terms() {
			terms = append(terms, types.NewTerm(term.Tilde(), c.typ(term.Type())))
		}
		return types.NewUnion(terms)
	case *types.TypeParam:
		return c.parameters[t]
	case *types.Alias:
		if inCell(t.Obj()) {
			return c.typ(types.Unalias(t))
		}
		return c.instance(t.Origin(), t.TypeArgs())
	case *types.Named:
		return c.instance(c.origin(t.Origin()), t.TypeArgs())
	}
	return t
}

// inCell reports whether a cell declared the object.
func inCell(object types.Object) bool { return object.Pkg() != nil && object.Pkg().Path() == "main" }

func (c *copier) instance(origin types.Type, arguments *types.TypeList) types.Type {
	if arguments.Len() == 0 {
		return origin
	}
	var copied []types.Type
	for argument := range arguments.Types() {
		copied = append(copied, c.typ(argument))
	}
	instance, _ := types.Instantiate(nil, origin, copied, false)
	return instance
}

func (c *copier) origin(t *types.Named) *types.Named {
	pos := t.Obj().Pos()
	declared := c.scope.named[pos]
	if !inCell(t.Obj()) || declared == nil {
		return t
	}
	if c.named[pos] != nil {
		return c.named[pos]
	}
	t, name := declared.named, declared.named.Obj().Name()
	if c.scope.superseded(declared) {
		name += " (of " + declared.cellName + ")"
	}
	copied := types.NewNamed(c.packageLevel(types.NewTypeName(pos, c.pkg, name, nil)), nil, nil)
	c.named[pos] = copied
	parameters := c.newParameters(t.TypeParams())
	copied.SetTypeParams(parameters)
	c.constrain(t.TypeParams())
	copied.SetUnderlying(c.typ(t.Underlying()))
	for _, m := range declared.methods {
		if c.keep(declared, m) {
			original := m.object.(*types.Func)
			signature := c.signature(original.Signature(), original.Signature().Recv())
			copied.AddMethod(types.NewFunc(original.Pos(), c.pkg, original.Name(), signature))
		}
	}
	return copied
}

// packageLevel makes the package's scope the name's parent, which the checker expects of a type that is not local,
// and leaves the name free for the cell to declare again.
func (c *copier) packageLevel(name *types.TypeName) *types.TypeName {
	scope := c.pkg.Scope()
	contents := *scope
	*scope = types.Scope{}
	scope.Insert(name)
	*scope = contents
	return name
}

func (c *copier) typeParameters(list *types.TypeParamList) []*types.TypeParam {
	defer c.constrain(list)
	return c.newParameters(list)
}

func (c *copier) newParameters(list *types.TypeParamList) (copied []*types.TypeParam) {
	for p := range list.TypeParams() {
		c.parameters[p] = types.NewTypeParam(types.NewTypeName(p.Obj().Pos(), c.pkg, p.Obj().Name(), nil), nil)
		copied = append(copied, c.parameters[p])
	}
	return copied
}

func (c *copier) constrain(list *types.TypeParamList) {
	for p := range list.TypeParams() {
		c.parameters[p].SetConstraint(c.typ(p.Constraint()))
	}
}

func (c *copier) signature(s *types.Signature, receiver *types.Var) *types.Signature {
	var receiverParameters []*types.TypeParam
	if receiver != nil {
		receiverParameters = c.typeParameters(s.RecvTypeParams())
		receiver = types.NewParam(receiver.Pos(), c.pkg, receiver.Name(), c.typ(receiver.Type()))
	}
	parameters := c.typeParameters(s.TypeParams())
	return types.NewSignatureType(receiver, receiverParameters, parameters, c.tuple(s.Params()), c.tuple(s.Results()), s.Variadic())
}

func (c *copier) tuple(t *types.Tuple) *types.Tuple {
	var copied []*types.Var
	for v := range t.Variables() {
		copied = append(copied, types.NewParam(v.Pos(), c.home(v), v.Name(), c.typ(v.Type())))
	}
	return types.NewTuple(copied...)
}

func (c *copier) home(object types.Object) *types.Package {
	if inCell(object) {
		return c.pkg
	}
	return object.Pkg()
}

func (c *copier) structure(t *types.Struct) *types.Struct {
	fields, tags := make([]*types.Var, t.NumFields()), make([]string, t.NumFields())
	for i := range fields {
		f := t.Field(i)
		fields[i], tags[i] = types.NewField(f.Pos(), c.home(f), f.Name(), c.typ(f.Type()), f.Embedded()), t.Tag(i)
	}
	return types.NewStruct(fields, tags)
}

func (c *copier) iface(t *types.Interface) *types.Interface {
	var methods []*types.Func
	var embedded []types.Type
	for m := range t.ExplicitMethods() {
		methods = append(methods, types.NewFunc(m.Pos(), c.home(m), m.Name(), c.signature(m.Signature(), nil)))
	}
	for e := range t.EmbeddedTypes() {
		embedded = append(embedded, c.typ(e))
	}
	copied := types.NewInterfaceType(methods, embedded)
	if t.IsImplicit() {
		copied.MarkImplicit()
	}
	return copied
}
