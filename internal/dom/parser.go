package dom

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// parser reads XML straight into a tree. Every step of a case parses its data,
// and this is several times faster than going through encoding/xml's tokens.
type parser struct {
	source  string
	pos     int
	line    int // of the offset counted
	counted int
	made    int     // nodes
	waiting []*Node // the children so far of every open element
	entries entries
	arena
	scope
}

// entries says which elements are handed over and not kept. The zero value keeps all.
type entries struct {
	depth int
	visit func(*Node) error
}

// handOver gives up all that was read since first. Nodes share allocations, so they must not refer to each other any more.
func (p *parser) handOver(first int) (err error) {
	for _, n := range p.waiting[first:] {
		if n.Kind == Element {
			err = p.entries.visit(n)
		}
		n.wipe()
	}
	p.waiting = p.waiting[:first]
	return err
}

func (n *Node) wipe() {
	for _, part := range slices.Concat(n.Attrs, n.Children) {
		part.wipe()
	}
	*n = Node{}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseInto(top *Node, source string, e entries) error {
	if strings.Contains(source, "\r") {
		source = lineEnds.Replace(source)
	}
	p := parser{source: source, line: 1, waiting: make([]*Node, 0, 32), entries: e}
	if at := IndexNonChar(source); at >= 0 {
		if c, _ := utf8.DecodeRuneInString(source[at:]); c != utf8.RuneError {
			return p.errorAt(at, "XML does not allow the character %U", c)
		}
		return p.errorAt(at, "the text is not valid UTF-8; save it as UTF-8, or declare its encoding")
	}
	if err := p.content(top, 0); err != nil {
		return err
	}
	if p.skip("</") {
		return p.errorAt(p.pos, "</%s> closes nothing", p.qname())
	}
	return nil
}

func (p *parser) rest() string { return p.source[p.pos:] }

func (p *parser) errorAt(offset int, format string, args ...any) error {
	return &SyntaxError{1 + strings.Count(p.source[:offset], "\n"), fmt.Sprintf(format, args...)}
}

func (p *parser) skip(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.pos += len(prefix)
	}
	return found
}

func (p *parser) skipSpace() bool {
	start := p.pos
	for p.pos < len(p.source) && p.source[p.pos] <= ' ' {
		p.pos++
	}
	return p.pos > start
}

// until returns the text before end, and moves past both.
func (p *parser) until(end, what string) (string, error) {
	text, _, found := strings.Cut(p.rest(), end)
	if !found {
		return "", p.errorAt(p.pos, "%s is never closed", what)
	}
	p.pos += len(text) + len(end)
	return text, nil
}

func (p *parser) qname() string {
	start := p.pos
	if p.pos += NameLength(p.rest()); p.pos > start && strings.HasPrefix(p.rest(), ":") {
		if local := NameLength(p.rest()[1:]); local > 0 {
			p.pos += 1 + local
		}
	}
	return p.source[start:p.pos]
}

func (p *parser) newNode(kind Kind, value string, parent *Node) *Node {
	if p.made++; len(p.nodes) == 0 {
		ahead := p.rest()[:min(len(p.rest()), 4096)]
		p.nodes = make([]Node, 2+strings.Count(ahead, "<")+strings.Count(ahead, "="))
	}
	n := p.node()
	n.Kind, n.Value, n.Parent = kind, value, parent
	return n
}

func (p *parser) checkSize() error {
	if p.made > MaxNodes {
		return p.errorAt(p.pos, "there are more than %d million elements, attributes and runs of text", MaxNodes/1_000_000)
	}
	return nil
}

// content reads the children of parent, up to an end tag or the end.
func (p *parser) content(parent *Node, depth int) error {
	first := len(p.waiting)
	for hasElement := false; p.rest() != "" && !strings.HasPrefix(p.rest(), "</"); {
		var err error
		switch rest := p.rest(); {
		case rest[0] != '<' || strings.HasPrefix(rest, "<![CDATA["):
			err = p.text(parent)
		case p.skip("<!--"):
			err = p.comment(parent)
		case p.skip("<?"):
			err = p.instruction(parent)
		case parent.Kind == Document && hasElement:
			err = p.errorAt(p.pos, "there is more than one root element")
		case parent.Kind == Document && len(rest) > 9 && strings.EqualFold(rest[:9], "<!DOCTYPE"):
			err = p.skipDoctype()
		default:
			hasElement, err = true, p.element(parent, depth+1)
		}
		if err == nil {
			err = p.checkSize()
		}
		if err == nil && depth+1 == p.entries.depth {
			err = p.handOver(first)
		}
		if err != nil {
			return err
		}
	}
	parent.Children, p.waiting = p.list(p.waiting[first:]), p.waiting[:first]
	return nil
}

// text reads a run of text and CDATA sections as one node.
func (p *parser) text(parent *Node) error {
	if parent.Kind == Document {
		if !p.skipSpace() {
			return p.errorAt(p.pos, "there is text outside the root element")
		}
		return nil
	}
	parts := make([]string, 0, 1)
	for rest := p.rest(); rest != "" && (rest[0] != '<' || strings.HasPrefix(rest, "<![CDATA[")); rest = p.rest() {
		part, err := p.textPart()
		if err != nil {
			return err
		}
		parts = append(parts, part)
	}
	if text := strings.Join(parts, ""); text != "" {
		p.waiting = append(p.waiting, p.newNode(Text, text, parent))
	}
	return nil
}

func (p *parser) textPart() (string, error) {
	if p.skip("<![CDATA[") {
		return p.until("]]>", "a CDATA section")
	}
	start := p.pos
	written, _, _ := strings.Cut(p.rest(), "<")
	if i := strings.Index(written, "]]>"); i >= 0 {
		return "", p.errorAt(start+i, "]]> in text must be written as ]]&gt;")
	}
	p.pos += len(written)
	return p.unescape(written, start)
}

// unescape replaces the references in what is written at an offset.
func (p *parser) unescape(written string, offset int) (string, error) {
	if !strings.Contains(written, "&") {
		return written, nil
	}
	var text strings.Builder
	text.Grow(len(written))
	for done := 0; ; {
		i := strings.IndexByte(written[done:], '&')
		if i < 0 {
			text.WriteString(written[done:])
			return text.String(), nil
		}
		text.WriteString(written[done : done+i])
		done += i
		char, length := Reference(written[done:])
		if !IsChar(char) {
			return "", p.badReference(written[done:], offset+done, length)
		}
		text.WriteRune(char)
		done += length
	}
}

func (p *parser) badReference(written string, offset, length int) error {
	switch name := written[1 : 1+NameLength(written[1:])]; {
	case length > 0:
		return p.errorAt(offset, "XML does not allow the character %.20s", written[:length])
	case name != "" && strings.HasPrefix(written[1+len(name):], ";"):
		return p.errorAt(offset, "the entity &%.60s; is not one of XML's own; write the character itself", name)
	}
	return p.errorAt(offset, "an & must be written as &amp;")
}

func (p *parser) comment(parent *Node) error {
	text, err := p.until("--", "a comment")
	if err == nil && !p.skip(">") {
		err = p.errorAt(p.pos, "a comment cannot hold --")
	}
	p.waiting = append(p.waiting, p.newNode(Comment, text, parent))
	return err
}

func (p *parser) instruction(parent *Node) error {
	target := p.qname()
	if target == "" || !p.skipSpace() && !strings.HasPrefix(p.rest(), "?>") {
		return p.errorAt(p.pos, "a processing instruction needs a name")
	}
	text, err := p.until("?>", "a processing instruction")
	if target != "xml" {
		instruction := p.newNode(Instruction, text, parent)
		instruction.Name.Local = target
		p.waiting = append(p.waiting, instruction)
	}
	return err
}

// skipDoctype passes over the declaration and any that it holds, unread.
func (p *parser) skipDoctype() error {
	const what = "the DOCTYPE"
	for start, open := p.pos, 0; ; {
		var err error
		switch {
		case p.rest() == "":
			err = p.errorAt(start, "%s is never closed", what)
		case p.skip("<!--"):
			_, err = p.until("-->", what)
		case p.skip(`"`), p.skip(`'`):
			_, err = p.until(p.source[p.pos-1:p.pos], what)
		case p.skip("<"):
			open++
		case p.skip(">"):
			open--
		default:
			p.pos++
		}
		if err != nil || open == 0 {
			return err
		}
	}
}
