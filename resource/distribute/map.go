// Package distribute reads a task's resourcing and holds the allocators. It is
// pure: it knows the organisation only as ids, and nothing of work items or a database.
package distribute

import (
	"ketch/engine/model"
	"ketch/resource/org"
)

// Names of a variable in an initial set that stand for people of the case, not for its data.
const (
	Launcher        = "ketch:launcher"
	LauncherManager = "ketch:launcherManager"
)

// Map is a task's resourcing.
type Map struct {
	SystemOffers, SystemAllocates, SystemStarts bool

	Everyone     bool
	Participants []org.ID
	Roles        []org.ID
	Variables    []Variable
	Filters      []org.Filter     // their expressions may hold ${variable}
	Familiar     string           // the id of a task whose completers get this one, in place of all the above
	Performer    *model.Performer // of an XPDL activity, in place of all the above
	SeparateFrom []string         // ids of tasks whose completers may not do this one; or Launcher

	Allocator  Allocator
	Secondary  []Secondary
	Privileges map[Privilege]Grant
	// OffersAgain offers an item that was given back to the giver too, as XPDL does.
	OffersAgain bool

	Warnings []string
	// Unusable says why no offer can be made: leaving out a rule that is not understood would widen it.
	Unusable string
}

// Variable is a net variable that names performers, separated by commas.
type Variable struct {
	Name  string
	Roles bool // it holds role names, not user ids
}

// Secondary is a resource that an item needs beside its holder: the one named,
// or any free member of the role or category named.
type Secondary struct {
	Kind        org.Kind `json:"kind"`
	ID          org.ID   `json:"id"`
	Subcategory string   `json:"subcategory,omitempty"`
}

// Privilege is something that a task lets its performers do.
type Privilege string

// The task privileges, by YAWL's names.
const (
	CanSuspend             Privilege = "canSuspend"
	CanReallocateStateless Privilege = "canReallocateStateless"
	CanReallocateStateful  Privilege = "canReallocateStateful"
	CanDeallocate          Privilege = "canDeallocate"
	CanDelegate            Privilege = "canDelegate"
	CanSkip                Privilege = "canSkip"
	CanPile                Privilege = "canPile"
)

// Grant says who has a privilege.
type Grant struct {
	All bool     // everybody but Set
	Set []org.ID // participants, and roles for their direct members
}
