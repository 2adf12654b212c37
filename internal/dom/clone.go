package dom

import "slices"

// Clone returns a deep copy that has no parent.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	size := n.size()
	a := arena{make([]Node, size), make([]*Node, size-1)}
	return a.clone(n, nil)
}

func (n *Node) size() int {
	size := 1 + len(n.Attrs)
	for _, child := range n.Children {
		size += child.size()
	}
	return size
}

// arena hands out the parts of a tree from a few large allocations.
type arena struct {
	nodes []Node
	links []*Node
}

func (a *arena) node() *Node {
	n := &a.nodes[0]
	a.nodes = a.nodes[1:]
	return n
}

// list returns a copy of nodes with no room to grow, as its neighbour is another's.
func (a *arena) list(nodes []*Node) []*Node {
	if len(nodes) == 0 {
		return nil
	}
	if len(a.links) < len(nodes) {
		a.links = make([]*Node, len(nodes)+len(a.nodes))
	}
	list := slices.Clip(a.links[:copy(a.links, nodes)])
	a.links = a.links[len(list):]
	return list
}

func (a *arena) clone(n, parent *Node) *Node {
	clone := a.node()
	*clone = *n
	clone.Parent, clone.Namespaces = parent, slices.Clone(n.Namespaces)
	clone.Attrs, clone.Children = a.cloneAll(n.Attrs, clone), a.cloneAll(n.Children, clone)
	return clone
}

func (a *arena) cloneAll(nodes []*Node, parent *Node) []*Node {
	clones := a.list(nodes)
	for i, node := range nodes {
		clones[i] = a.clone(node, parent)
	}
	return clones
}
