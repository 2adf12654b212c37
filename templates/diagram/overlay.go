package diagram

import (
	"math"
	"slices"

	"ketch/engine/model"
)

// Overlay is what is marked on a net: one net instance of a case, or the load
// on a specification. The zero value marks nothing.
type Overlay struct {
	Tokens map[string]int  // by the id of a condition, implicit ones too
	Tasks  map[string]Mark // by the id of a task
	Trail  []string        // the ids of the tasks that have finished, in order, without those cancelled or interrupted
}

// Mark is what is shown on one task.
type Mark struct {
	State State
	Count int    // its live work items or instances; shown unless 0
	Note  string // a few letters under it, such as a waiting time
	Href  string // where it leads, such as to its subnet
}

// State says how a task stands.
type State string

// The states. A task of the trail that has none is shown as done.
const (
	Live  State = "live"  // it is offered or under way
	Late  State = "late"  // it is live and overdue, or the slowest of its specification
	Stuck State = "stuck" // it has an incident, or the case is deadlocked before it
	done  State = "done"
)

// scene is a drawing with an overlay worked out on it.
type scene struct {
	*drawing
	net      *model.Net
	overlay  Overlay
	finished map[string][]int // by the id of a task, its places in the trail
	reached  map[*model.Condition]bool
	taken    map[*edge]bool
}

func sceneOf(net *model.Net, overlay Overlay) *scene {
	s := &scene{
		drawing: drawingOf(net), net: net, overlay: overlay,
		finished: map[string][]int{}, reached: map[*model.Condition]bool{}, taken: map[*edge]bool{},
	}
	for position, id := range overlay.Trail {
		s.finished[id] = append(s.finished[id], position)
	}
	if len(overlay.Trail)+len(overlay.Tokens) > 0 {
		s.retrace()
	}
	return s
}

// retrace infers the flows that were taken from the order in which tasks finished.
func (s *scene) retrace() {
	for _, condition := range s.net.Starts {
		s.reached[condition] = true
	}
	for _, n := range s.nodes {
		if n.task != nil {
			for _, position := range s.finished[n.id] {
				s.leave(n, position)
			}
		}
	}
	for _, e := range s.edges {
		switch {
		case e.exception != nil:
			s.taken[e] = len(e.to.in) == 1 && s.state(e.to) != ""
		case e.from.task == nil:
			s.taken[e] = s.reached[e.condition] && (s.state(e.to) == done || s.state(e.to) != "" && s.overlay.Tokens[e.condition.ID] == 0)
		}
	}
}

// leave marks the flows out of a task that finished at a position in the trail.
func (s *scene) leave(n *node, position int) {
	var chosen []*edge
	soonest := never
	for _, e := range n.out {
		switch when := s.sequel(e, position); {
		case e.exception != nil:
		case n.task.Split == model.And || !n.splits || n.task.Split == model.Or && when < ended:
			chosen, soonest = append(chosen, e), 0
		case when < soonest:
			chosen, soonest = []*edge{e}, when
		}
	}
	for _, e := range chosen {
		s.taken[e], s.reached[e.condition] = true, true
	}
}

// Positions beyond any trail.
const (
	waiting = math.MaxInt - 2 // its token is there now
	ended   = math.MaxInt - 1 // nothing follows it, so it may have been taken unseen
	never   = math.MaxInt
)

// sequel returns the first position after a given one at which a flow shows in the trail.
func (s *scene) sequel(e *edge, after int) int {
	if e.condition == nil || len(e.condition.To) == 0 {
		return ended
	}
	first := never
	for _, task := range e.condition.To {
		positions := s.finished[task.ID]
		if i, _ := slices.BinarySearch(positions, after+1); i < len(positions) {
			first = min(first, positions[i])
		} else if s.overlay.Tasks[task.ID].State != "" || s.overlay.Tokens[e.condition.ID] > 0 {
			first = min(first, waiting)
		}
	}
	return first
}

func (s *scene) mark(n *node) Mark {
	if n.task == nil {
		return Mark{}
	}
	return s.overlay.Tasks[n.id]
}

func (s *scene) state(n *node) State {
	switch {
	case s.mark(n).State != "":
		return s.mark(n).State
	case s.tokensIn(n) > 0 && n.figure != end:
		return Live
	case n.task != nil && s.finished[n.id] != nil, n.condition != nil && s.reached[n.condition]:
		return done
	case n.id == "" && slices.ContainsFunc(slices.Concat(n.in, n.out), func(e *edge) bool { return s.taken[e] }):
		return done
	}
	return ""
}

func (s *scene) tokensIn(n *node) int {
	if n.condition == nil {
		return 0
	}
	return s.overlay.Tokens[n.id]
}

func (s *scene) tokensOn(e *edge) int {
	if !e.canHoldTokens() {
		return 0
	}
	return s.overlay.Tokens[e.condition.ID]
}
