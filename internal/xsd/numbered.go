package xsd

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"ketch/internal/dom"
)

// MaxAttributes is how many attributes and namespace prefixes one element may have. They cost libxml2 quadratic time.
const MaxAttributes = 500

var crowding = fmt.Sprintf("has more than %d attributes and namespace prefixes", MaxAttributes)

// numbered is a tree written so that a line number, which is all that libxml2
// reports of a place, names one element. The only line breaks are inside start
// tags, where they change no value.
type numbered struct {
	text       []byte
	elements   []*dom.Node // those of lines 2 and on
	nodes      int         // elements and attributes
	unwritable []Problem
	crowded    *dom.Node // past MaxAttributes; the text is then not whole

	trim    map[*dom.Node]bool
	inScope []dom.Binding
}

// number writes root under another name.
func number(root *dom.Node, as dom.Name, trim map[*dom.Node]bool) *numbered {
	w := &numbered{text: make([]byte, 0, 1024), trim: trim}
	prefix := root.Prefix
	if as != root.Name {
		if prefix = ""; as.Space != "" {
			prefix = "ketch.root"
		}
	}
	w.write(root, prefix, as)
	return w
}

func (w *numbered) element(line int) *dom.Node {
	if line < 2 || line-2 >= len(w.elements) {
		return nil
	}
	return w.elements[line-2]
}

func (w *numbered) write(n *dom.Node, prefix string, name dom.Name) {
	outer := len(w.inScope)
	if outer+len(n.Namespaces)+len(n.Attrs) > MaxAttributes {
		w.crowded = n
		return
	}
	w.text = append(w.text, '<')
	w.name(prefix, name.Local)
	w.text = append(w.text, '\n')
	w.elements, w.nodes = append(w.elements, n), w.nodes+1+len(n.Attrs)
	w.attributes(n, dom.Binding{Prefix: prefix, URI: name.Space})
	w.text = append(w.text, '>')
	for _, child := range n.Children {
		switch child.Kind {
		case dom.Element:
			w.write(child, child.Prefix, child.Name)
		case dom.Text:
			w.escape(n, child.Value)
		}
	}
	w.text = append(w.text, '<', '/')
	w.name(prefix, name.Local)
	w.text = append(w.text, '>')
	w.inScope = w.inScope[:outer]
}

func (w *numbered) attributes(n *dom.Node, own dom.Binding) {
	for _, binding := range n.Namespaces {
		if binding.Prefix != own.Prefix {
			w.declare(n, binding)
		}
	}
	w.declare(n, own)
	for _, attr := range n.Attrs {
		if attr.Prefix != "" {
			w.declare(n, dom.Binding{Prefix: attr.Prefix, URI: attr.Name.Space})
		}
		w.attribute(attr, attr.Prefix, attr.Name.Local, attr.Value)
	}
}

func (w *numbered) declare(n *dom.Node, binding dom.Binding) {
	current := ""
	for _, outer := range slices.Backward(w.inScope) {
		if outer.Prefix == binding.Prefix {
			current = outer.URI
			break
		}
	}
	if binding.Prefix == "xml" || current == binding.URI {
		return
	}
	w.inScope = append(w.inScope, binding)
	if binding.Prefix == "" {
		w.attribute(n, "", "xmlns", binding.URI)
	} else {
		w.attribute(n, "xmlns", binding.Prefix, binding.URI)
	}
}

func (w *numbered) attribute(owner *dom.Node, prefix, local, value string) {
	w.text = append(w.text, ' ')
	w.name(prefix, local)
	w.text = append(w.text, '=', '"')
	w.escape(owner, value)
	w.text = append(w.text, '"')
}

func (w *numbered) name(prefix, local string) {
	if prefix != "" {
		w.text = append(append(w.text, prefix...), ':')
	}
	w.text = append(w.text, local...)
}

func (w *numbered) escape(owner *dom.Node, text string) {
	if w.trim[owner] {
		text = trimSpace(text)
	}
	for i, r := range text {
		switch {
		case r == '<', r == '>', r == '&', r == '"', r == '\n', r == '\r', r == '\t':
			w.text = append(w.text, '&', '#', '0'+byte(r/10), '0'+byte(r%10), ';')
		case r < ' ', r == 0xFFFE, r == 0xFFFF, r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD"):
			w.unwritable = append(w.unwritable, Problem{
				Node: owner, Rule: RuleCharacter, Message: fmt.Sprintf("holds the character %U, which XML cannot carry", r),
			})
			return
		default:
			w.text = utf8.AppendRune(w.text, r)
		}
	}
}

func trimSpace(text string) string { return strings.Trim(text, " \t\r\n") }
