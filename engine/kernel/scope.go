package kernel

import (
	"fmt"
	"strings"
	"time"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/xsd"
)

// scope is a step's working copy of the variables of a net instance or an
// activity instance. It reads them only when one is asked for, and parses only
// those that are. It is the model.Scope that scripts see.
type scope struct {
	step     *Step
	id       ID
	net      *net // that it lies in
	declared []*model.Variable
	find     func(name string) *model.Variable
	outer    *scope // where lookup goes on, or nil

	values   map[string]*entry
	document *dom.Node // all the values under one root, for queries; nil after a write
	loaded   bool
	dropped  bool
}

// entry is one value of a scope.
type entry struct {
	name    string
	xml     string
	node    *dom.Node // nil until it is needed
	changed bool
}

func (s *Step) scope(id ID) *scope {
	sc := s.scopes[id]
	if sc == nil {
		sc = &scope{step: s, id: id, loaded: id == 0 || s.isNew(id)}
		s.scopes[id] = sc
	}
	return sc
}

func (s *Step) netScope(n *net) (*scope, error) {
	sc := s.scope(n.ID)
	if sc.net != nil {
		return sc, nil
	}
	sc.net, sc.declared, sc.find = n, n.model.Variables, n.model.Variable
	if !n.model.Rules.SeesOuterScope || n.Parent == 0 {
		return sc, nil
	}
	block, err := s.enclosing(n)
	if err != nil {
		return nil, err
	}
	sc.outer, err = s.visitScope(block)
	return sc, err
}

// visitScope returns the innermost scope that a visit sees.
func (s *Step) visitScope(v visit) (*scope, error) {
	outer, err := s.netScope(v.net)
	if err != nil || v.run == nil || len(v.task.Locals) == 0 {
		return outer, err
	}
	sc := s.scope(v.run.Activity)
	sc.net, sc.declared, sc.outer = v.net, v.task.Locals, outer
	sc.find = func(name string) *model.Variable { return named(v.task.Locals, name) }
	return sc, nil
}

func (s *Step) dropScope(id ID) {
	if id != 0 {
		s.scope(id).dropped = true
	}
}

func (sc *scope) load() error {
	if sc.loaded {
		return nil
	}
	stored, err := sc.step.reader.Variables(sc.id)
	if err != nil {
		return err
	}
	for _, variable := range stored {
		if sc.values[variable.Name] == nil {
			put(&sc.values, variable.Name, &entry{name: variable.Name, xml: variable.XML})
		}
	}
	sc.loaded = true
	return nil
}

// parse gives entries their nodes, with one pass of the parser for all.
func (sc *scope) parse(entries ...*entry) error {
	var unparsed []*entry
	var xml strings.Builder
	for _, e := range entries {
		if e.node == nil {
			unparsed = append(unparsed, e)
			xml.WriteString(e.xml)
		}
	}
	if unparsed == nil {
		return nil
	}
	all, err := dom.ParseContent("scope", xml.String())
	if err != nil {
		return fmt.Errorf("reading the variables of scope %d: %w", sc.id, err)
	}
	if len(all.Children) != len(unparsed) {
		return fmt.Errorf("the %d variables of scope %d hold %d values", len(unparsed), sc.id, len(all.Children))
	}
	for i, e := range unparsed {
		e.node = all.Children[i]
	}
	return nil
}

// all returns the scope's own values, by name.
func (sc *scope) all() ([]*entry, error) {
	if err := sc.load(); err != nil {
		return nil, err
	}
	entries := inOrder(sc.values)
	return entries, sc.parse(entries...)
}

// store sets a value in this very scope, without reading it. The scope keeps the node.
func (sc *scope) store(name string, value *dom.Node) error {
	xml, err := sc.step.spent.text(value)
	if err != nil {
		return err
	}
	put(&sc.values, name, &entry{name: name, xml: xml, node: value, changed: true})
	sc.document = nil
	return nil
}

// resolve returns the nearest scope that has a name and its value there, or
// else the outermost scope and nil.
func (sc *scope) resolve(name string) (*scope, *entry, error) {
	for ; ; sc = sc.outer {
		if sc.outer != nil && sc.find(name) == nil {
			continue
		}
		if err := sc.load(); err != nil {
			return nil, nil, err
		}
		if e := sc.values[name]; e != nil || sc.outer == nil {
			return sc, e, nil
		}
	}
}

// Lookup returns the nearest variable of a name and its value, or a nil variable.
func (sc *scope) Lookup(name string) (*model.Variable, *dom.Node, error) {
	home, e, err := sc.resolve(name)
	if e == nil || err != nil {
		return nil, nil, err
	}
	if err := home.parse(e); err != nil {
		return nil, nil, err
	}
	if variable := home.find(name); variable != nil {
		return variable, e.node, nil
	}
	return undeclared(name), e.node, nil
}

// Now returns the time of the step.
func (sc *scope) Now() time.Time { return sc.step.env.Now }

// variable returns the nearest variable of a name, or nil.
func (sc *scope) variable(name string) (*model.Variable, error) {
	variable, _, err := sc.Lookup(name)
	return variable, err
}

// undeclared describes a variable that a write made, which holds text.
func undeclared(name string) *model.Variable {
	return &model.Variable{Declaration: xsd.Declaration{Name: name, Type: "string"}}
}

func (sc *scope) report(changes *Changes) {
	if sc.dropped {
		if !sc.step.isNew(sc.id) {
			changes.DroppedScopes = append(changes.DroppedScopes, sc.id)
		}
		return
	}
	var changed map[string]Variable
	for name, e := range sc.values {
		if e.changed {
			put(&changed, name, Variable{Scope: sc.id, Name: name, XML: e.xml})
		}
	}
	changes.Variables = append(changes.Variables, inOrder(changed)...)
}

func named(variables []*model.Variable, name string) *model.Variable {
	for _, variable := range variables {
		if variable.Name == name {
			return variable
		}
	}
	return nil
}
