//go:build conformance

package yawlwire_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"ketch/internal/dom"
)

// answer is a reply or an announcement.
type answer struct {
	action string
	status int
	body   string
}

// announced writes a form as XML, so that it is compared as a reply is.
func announced(form map[string]string) answer {
	var body strings.Builder
	for _, name := range slices.Sorted(maps.Keys(form)) {
		fmt.Fprintf(&body, "<%s>%s</%[1]s>", name, form[name])
	}
	return answer{form["action"], http.StatusOK, body.String()}
}

// The outcomes of a comparison.
const (
	same      = "the same"
	allowed   = "the same but for an allowance"
	different = "different"
)

func compare(want, got answer) string {
	switch {
	case want.canonical() == got.canonical():
		return same
	case want.canonical(allowances...) == got.canonical(allowances...):
		return allowed
	}
	return different
}

// A rule removes from an element of an answer something that is not compared.
type rule func(action string, n *dom.Node)

// canonical writes an answer without its layout, without the order of like siblings, and without what varies between two runs of YAWL.
func (a answer) canonical(more ...rule) string {
	if a.status != http.StatusOK {
		return fmt.Sprint("status ", a.status)
	}
	root, err := dom.ParseContent("answer", varyingText(a.body))
	if err != nil {
		return a.body
	}
	return canonical(a.action, root, append(more, varying))
}

func canonical(action string, n *dom.Node, rules []rule) string {
	for _, apply := range rules {
		apply(action, n)
	}
	var attributes, children []string
	for _, attribute := range n.Attrs {
		attributes = append(attributes, fmt.Sprintf(" %s=%q", attribute.Name.Local, attribute.Value))
	}
	slices.Sort(attributes)
	like := 0 // where the run of siblings of one name began
	for _, child := range n.Children {
		if child.Kind == dom.Element {
			if len(children) > 0 && !strings.HasPrefix(children[len(children)-1], "<"+child.Name.Local+" ") {
				like = len(children)
			}
			children = append(children, canonical(action, child, rules))
			slices.Sort(children[like:])
		} else if text := child.TrimmedText(); text != "" {
			children = append(children, text)
		}
	}
	return "<" + n.Name.Local + " " + n.Name.Space + strings.Join(attributes, "") + ">" + strings.Join(children, "") + "</>"
}

// mask hides a value, but not whether there is one.
func mask(n *dom.Node) {
	if text := n.TrimmedText(); text != "" && text != "0" {
		n.Children = nil
		n.AppendText("*")
	}
}

func drop(n *dom.Node, matches func(*dom.Node) bool) {
	n.Children = slices.DeleteFunc(n.Children, matches)
}

func named(names ...string) func(*dom.Node) bool {
	return func(n *dom.Node) bool { return slices.Contains(names, n.Name.Local) }
}

var (
	timeName      = regexp.MustCompile(`(?i)time(Ms)?$|^timerexpiry$`)
	launchTime    = regexp.MustCompile(`start at [^<]*`)
	validation    = regexp.MustCompile(`(?s)(Schema validation failed).*?(</reason>|</failure>)`)
	declaration   = regexp.MustCompile(`<\?xml.*?\?>`)
	escapedIndent = regexp.MustCompile(`&gt;\s+&lt;`)
)

func varyingText(body string) string {
	body = validation.ReplaceAllString(launchTime.ReplaceAllString(body, "start at *"), "$1$2")
	return declaration.ReplaceAllString(escapedIndent.ReplaceAllString(body, "&gt;&lt;"), "<declaration/>")
}

// varying is what the recordings' own notes say varies: ids, times, the order of lists, and Java's and the validator's words.
func varying(action string, n *dom.Node) {
	switch name := n.Name.Local; {
	case timeName.MatchString(name), name == "deferredChoiceGroupID", name == "uniqueid":
		mask(n)
	case name == "response" && action == "getWorkItemExpiryTime" && n.FirstElement() == nil:
		mask(n)
	case name == "caseInstances":
		n.SetAttr("startuptime", "*")
	case name == "nonHumanSubCategory":
		n.SetAttr("id", "*")
	case name == "buildproperties":
		drop(n, func(child *dom.Node) bool { return child.Name.Local != "Version" })
	case name == "workItem" && action == "announceItemStatus":
		drop(n, named("status", "data", "startTime", "startTimeMs", "startedBy")) // the item is read by another thread
	case action == "getAllRoleNames" || action == "getAllParticipantNames":
		text := strings.Join(slices.Sorted(strings.SplitSeq(n.Text(), ",")), ",")
		n.Children = nil
		n.AppendText(text)
	}
}
