package xpdl

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"regexp"
	"slices"
	"strings"

	"ketch/internal/dom"
)

// maxPackages bounds the work of following imports, which may form any graph.
const maxPackages = 200

type xpdlPackage struct {
	File
	level   string // the version of XPDL
	source  string
	digest  [sha256.Size]byte
	imports []*xpdlPackage
	visible []*xpdlPackage // itself, then all that it imports, nearest first
	index   map[indexKey]map[string]*dom.Node
	place   place
}

type indexKey struct {
	owner *dom.Node
	list  string
}

// The version is in the namespace: editors leave XPDLVersion as they found it.
var xpdlNamespace = regexp.MustCompile(`^http://www\.wfmc\.org/\d{4}/XPDL([12]\.\d)\w*/?$`)

func (r *reader) openPackages(files []File) {
	for i, file := range files {
		p := &xpdlPackage{File: file, index: map[indexKey]map[string]*dom.Node{}}
		p.place = place{reader: r, pkg: p}
		level := xpdlNamespace.FindStringSubmatch(file.Root.Name.Space)
		switch {
		case i == maxPackages:
			p.place.refuse(file.Root, "an upload may hold at most %d packages", maxPackages)
			r.packages = nil
			return
		case file.Root.Name.Local != "Package" || level == nil:
			p.place.refuse(file.Root, "this is not a Package in the namespace of XPDL 1.0 or 2.x, such as http://www.wfmc.org/2008/XPDL2.1")
		case file.Root.Attr("Id") == "":
			p.place.refuse(file.Root, "the package has no Id")
		default:
			p.level, p.source = level[1], file.Root.String()
			p.digest = sha256.Sum256([]byte(p.source))
			r.packages = append(r.packages, p)
		}
	}
	for _, p := range r.packages {
		p.resolveImports()
		p.reportIgnored()
	}
	for _, p := range r.packages {
		p.visible = []*xpdlPackage{p}
		for i := 0; i < len(p.visible); i++ {
			for _, imported := range p.visible[i].imports {
				if !slices.Contains(p.visible, imported) {
					p.visible = append(p.visible, imported)
				}
			}
		}
	}
	if r.failed {
		r.packages = nil // all else that could be said would follow from these
	}
}

func (p *xpdlPackage) resolveImports() {
	for external := range members(p.Root, "ExternalPackages", "ExternalPackage") {
		href := external.Attr("href")
		switch found := p.candidates(href); len(found) {
		case 0:
			p.place.refuse(external, "the external package %q is missing: upload it together with this file, or both in a zip", href)
		case 1:
			p.imports = append(p.imports, found[0])
		default:
			p.place.refuse(external, "the external package %q could be %s or %s", href, found[0].Name, found[1].Name)
		}
	}
}

// candidates finds an href beside the importing file or else, since files that
// are uploaded together lose their folders, by its last part or as a package's Id.
func (p *xpdlPackage) candidates(href string) []*xpdlPackage {
	slashed := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	beside := path.Join(path.Dir(slashed(p.Name)), slashed(href))
	for _, matches := range []func(*xpdlPackage) bool{
		func(other *xpdlPackage) bool { return slashed(other.Name) == beside },
		func(other *xpdlPackage) bool {
			return other != p && strings.EqualFold(path.Base(slashed(other.Name)), path.Base(beside))
		},
		func(other *xpdlPackage) bool { return other != p && other.Root.Attr("Id") == href },
	} {
		found := slices.DeleteFunc(slices.Clone(p.place.packages), func(other *xpdlPackage) bool { return !matches(other) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// fingerprint tells apart the contents of a package with all that it imports.
func (p *xpdlPackage) fingerprint() string {
	hash := sha256.New()
	for _, visible := range p.visible {
		hash.Write(visible.digest[:])
	}
	return hex.EncodeToString(hash.Sum(nil)[:5])
}

// find resolves an Id in the process, then its package, then what that imports.
// The place that it returns is the one in which the definition's own names resolve.
func (p place) find(list, id string) (*dom.Node, place) {
	if found := p.pkg.member(p.process, list, id); found != nil {
		return found, p
	}
	for _, visible := range p.pkg.visible {
		if found := visible.member(visible.Root, list, id); found != nil {
			return found, visible.place
		}
	}
	return nil, p
}

func (p *xpdlPackage) member(owner *dom.Node, list, id string) *dom.Node {
	key := indexKey{owner, list}
	if p.index[key] == nil {
		p.index[key] = map[string]*dom.Node{}
		for member := range owner.Child(list).Elements() {
			if id := member.Attr("Id"); p.index[key][id] == nil {
				p.index[key][id] = member
			}
		}
	}
	return p.index[key][id]
}
