//go:build conformance

package yawlwire_test

import (
	"slices"

	"ketch/internal/dom"
)

// allowances are differences of a kind, wherever they occur.
var allowances = []rule{
	// No password hash is returned.
	func(_ string, n *dom.Node) { drop(n, named("password", "servicepassword")) },
	// Ketch verifies in its own words. What counts is whether there are errors, or else warnings.
	func(_ string, n *dom.Node) {
		if n.Name.Local == "verificationMessages" && n.FirstElement() != nil {
			worst := dom.NewElement("warning")
			if n.Child("error") != nil {
				worst = dom.NewElement("error")
			}
			n.Children = []*dom.Node{worst}
		}
	},
	// Plug-ins and the welcome page are described in Ketch's words, and YAWL's nameless base classes are not plug-ins.
	func(_ string, n *dom.Node) {
		switch n.Name.Local {
		case "allocator", "filter", "constraint", "codelet":
			drop(n, named("displayname", "description"))
		case "allocators", "filters", "constraints":
			drop(n, func(plugin *dom.Node) bool { return plugin.Child("name").Text() == "" })
		case "requiredparams":
			for parameter := range n.Elements() {
				drop(parameter, named("documentation"))
			}
		case "html":
			n.Children = nil
		}
	},
	// A specification comes back as it was uploaded, where YAWL writes it anew and fills in defaults.
	func(_ string, n *dom.Node) {
		switch n.Name.Local {
		case "specification":
			drop(n, named("name"))
		case "metaData":
			drop(n, named("persistent"))
		}
	},
	// YAWL lists an empty queue only if it was once used. Ketch always does.
	func(_ string, n *dom.Node) {
		if n.Name.Local == "QueueSet" {
			n.Children = slices.DeleteFunc(n.Children, func(queue *dom.Node) bool { return queue.Child("workitems").FirstElement() == nil })
		}
	},
}

// An exception is lines that Ketch answers differently, with a part of its answer.
type exception struct {
	lines  []int
	ketch  string
	reason string
}

const notSent = "no such announcement"

var exceptions = map[string][]exception{
	"interface-a":       {},
	"interface-b":       {},
	"announcements":     {},
	"resource-gateway":  {},
	"workqueue-gateway": {},
}
