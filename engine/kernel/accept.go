package kernel

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ketch/engine/model"
	"ketch/internal/dom"
	"ketch/internal/fault"
	"ketch/internal/xsd"
)

// acceptDocument returns a clean copy of a caller's YAWL document, under the
// root that mappings expect. A nil document is an empty one.
func acceptDocument(at site, given *dom.Node, signature *model.Signature) (*dom.Node, error) {
	document := dom.NewElement(signature.DataRoot)
	dom.NewDocument(document)
	if given != nil {
		document.Append(given.Clone().Children...)
	}
	for value := range document.Elements() {
		if len(value.Attrs) > 0 {
			dropHints(value, named(signature.Inputs, value.Name.Local))
			dropHints(value, named(signature.Outputs, value.Name.Local))
		}
	}
	return document, at.fail(InvalidData, clean(document, true))
}

// dropHints removes a parameter's extended attributes from its value. YAWL
// sends them as hints for forms, and its clients send them back.
func dropHints(value *dom.Node, parameter *model.Variable) {
	if parameter == nil {
		return
	}
	value.Attrs = slices.DeleteFunc(value.Attrs, func(attr *dom.Node) bool {
		_, hint := parameter.Attributes[attr.Name.Local]
		return hint
	})
}

// acceptValues returns clean, valid copies of a caller's values. A name for which find gives nil is refused.
func (s *Step) acceptValues(at site, given []*dom.Node, find func(string) (*model.Variable, error)) ([]*dom.Node, error) {
	values := make([]*dom.Node, len(given))
	seen := make(map[string]bool, len(given))
	for i, value := range given {
		name := value.Name.Local
		variable, err := find(name)
		switch {
		case err != nil:
			return nil, err
		case variable == nil:
			return nil, at.fail(InvalidData, fmt.Errorf("there is no variable %s that can be set here", name))
		case seen[name]:
			return nil, at.fail(InvalidData, fmt.Errorf("%s is given twice", name))
		}
		seen[name], values[i] = true, rename(value.Clone(), name)
		dropHints(values[i], variable)
		if err := clean(values[i], s.process.Language != model.XPDL); err != nil {
			return nil, at.fail(InvalidData, err)
		}
		if err := validateValue(at, variable, values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func validate(at site, record *xsd.Record, document *dom.Node) error {
	if record == nil {
		return nil
	}
	return at.fail(InvalidData, record.Validate(document))
}

// validateValue checks a value that belongs to no document yet. One that has
// no type must at least have a name that XML allows.
func validateValue(at site, variable *model.Variable, value *dom.Node) error {
	if variable == nil || variable.Record == nil {
		if !dom.IsName(value.Name.Local) {
			return at.fail(InvalidData, fmt.Errorf("%q cannot be the name of a variable", value.Name.Local))
		}
		return nil
	}
	return validate(at, variable.Record, dom.NewElement("data", value))
}

// clean makes an element what it would be after being stored and read again,
// or says why it cannot be stored. As YAWL does, it can drop text that is only white space.
func clean(element *dom.Node, dropBlanks bool) error { return cleanAt(element, dropBlanks, 1) }

func cleanAt(element *dom.Node, dropBlanks bool, depth int) error {
	if depth > MaxValueDepth {
		return fault.Limit("its elements nest more than %d deep", MaxValueDepth)
	}
	children := element.Children
	element.Children = children[:0]
	for _, child := range slices.Concat(element.Attrs, children) {
		if dom.IndexNonChar(child.Value) >= 0 {
			return errors.New(element.Name.Local + " holds a character that XML cannot carry")
		}
		switch child.Kind {
		case dom.Element:
			if err := cleanAt(child, dropBlanks, depth+1); err != nil {
				return err
			}
			element.Append(child)
		case dom.Text:
			element.AppendText(child.Value)
		}
	}
	if dropBlanks {
		element.Children = slices.DeleteFunc(element.Children, func(child *dom.Node) bool {
			return child.Kind == dom.Text && strings.Trim(child.Value, " \t\r\n") == ""
		})
	}
	return nil
}

// isEmpty reports whether a clean element holds nothing.
func isEmpty(element *dom.Node) bool { return len(element.Children) == 0 && len(element.Attrs) == 0 }

// rename makes an element the value of a variable, and returns it.
func rename(element *dom.Node, name string) *dom.Node {
	element.Name, element.Prefix = dom.Name{Local: name}, ""
	return element
}
