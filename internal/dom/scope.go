package dom

// scope is the namespaces that hold at a place, as a tree is read or written.
type scope struct {
	uris     map[string]string
	shadowed []Binding // what each declaration replaced
}

func (s *scope) bind(binding Binding) {
	if s.uris == nil {
		s.uris = map[string]string{}
	}
	s.shadowed = append(s.shadowed, Binding{binding.Prefix, s.uris[binding.Prefix]})
	s.uris[binding.Prefix] = binding.URI
}

// restore undoes all but the first so many declarations.
func (s *scope) restore(keep int) {
	for i := len(s.shadowed) - 1; i >= keep; i-- {
		s.uris[s.shadowed[i].Prefix] = s.shadowed[i].URI
	}
	s.shadowed = s.shadowed[:keep]
}
