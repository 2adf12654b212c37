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

// The reasons that several transcripts share.
const (
	leftOut       = "the action is left out"
	namesAction   = "the refusal of an unknown action names it"
	hidesAccounts = "an unknown user is refused as a wrong password is"
	notACrash     = "YAWL fails with status 500"
	addedInstance = "an instance that was added has its data at once, and on the queues goes to whoever added it"
)

var exceptions = map[string][]exception{
	"interface-a": {
		{[]int{3}, "Incorrect Password", hidesAccounts},
		{[]int{10}, "noSuchAction", namesAction},
		{[]int{13}, "<response></response>", "an empty list is no failure"},
		{[]int{14}, "<ExternalDataGateways>", "Ketch has no Java gateways"},
		{[]int{15}, "<username>admin</username>", "Ketch ships no accounts with known passwords"},
		{[]int{22, 23}, "getPassword", "no password hash is returned"},
		{[]int{68, 69, 70, 71, 72, 74}, "Invalid action", leftOut},
		{[]int{73}, "<specificationData>", "there is no standby mode to be in"},
	},
	"interface-b": {
		{[]int{8}, "noSuchAction", namesAction},
		{[]int{23}, "No specification found", "YAWL answers with the word null"},
		{[]int{106, 112, 118}, "<status>Executing</status>", "a refused checkin leaves the item as it was"},
		{[]int{107, 113, 119}, "<success/>", "a refused checkin can be corrected"},
		{[]int{117}, "malformed", "malformed data is refused"},
		{[]int{136}, "<line>washers</line>", addedInstance},
		{[]int{146, 147, 148}, "<failure>", "the caller cannot choose a case's id"},
		{[]int{157, 158, 159, 161, 163}, "Invalid action", leftOut},
		{[]int{162}, "<response></response>", "nothing was imported"},
	},
	"announcements": {
		{[]int{77}, notSent, "a status that did not change is not announced"},
		{[]int{104}, notSent, "a cancellation is announced once"},
		{[]int{116}, notSent, "a deadlocked case has not completed"},
		{[]int{119}, "<success/>", "a deadlocked case stays until it is cancelled"},
	},
	"resource-gateway": {
		{[]int{2}, "Incorrect Password", hidesAccounts},
		{[]int{9}, "getNoSuchThing", namesAction},
		{[]int{17}, "<name>env</name>", "ShellExecution also lists its optional parameters"},
		{[]int{35}, "emailOnOffer", notACrash},
		{[]int{37, 189}, "<failure>", "YAWL reports success for what does not exist"},
		{[]int{58, 62}, "R&amp;D &lt;é&gt;", "text is always escaped"},
		{[]int{67}, `R\u0026D`, "text is always escaped"},
		{[]int{80, 86, 92, 98}, "name: none", "the refusal has the name, where YAWL's has null"},
		{[]int{160, 163, 167}, "<name>Large</name>", "YAWL ignores the new subcategory, and adds one named None"},
		{[]int{169}, "Invalid YAWL Org Data Export file.", "a second line says what is wrong"},
		{[]int{190}, "NonHumanCategories: 1/1", "YAWL does not count the category that it restores"},
	},
	"workqueue-gateway": {
		{[]int{36, 75}, "<failure>", notACrash},
		{[]int{215}, "<success/>", notACrash},
		{[]int{95, 98, 99, 107, 111}, "<documentation>urgent</documentation>", "YAWL loses an item's documentation when it is started"},
		{[]int{105}, "<data></data>", "a user's handle does not read the data of another's item"},
		{[]int{113}, "Unknown workitem", "a completed item leaves the cache at once"},
		{[]int{118}, "<updateddata></updateddata>", "a stateless reallocation drops the draft, where YAWL sets it to the input"},
		{[]int{121, 200, 209}, "Unknown action", leftOut},
		{[]int{203, 204, 205, 207}, notSent, leftOut},
		{[]int{134, 137}, "<failure>", "no outsider takes or completes an item"},
		{[]int{135, 139}, "<QueueSet>", "no outsider takes or completes an item"},
		{[]int{185, 187}, "<resourceStatus>Allocated</resourceStatus>", addedInstance},
	},
}
