package forms

import (
	"slices"
	"strconv"
	"strings"
)

// apply takes over what was typed into the entry and those within it. A control
// that is missing from the post keeps its value.
func (e *Entry) apply() {
	if !e.Editable() || e.Closed {
		return
	}
	values := e.sheet.source.Typed[e.Name]
	if len(values) > 0 && e.Kind != Group {
		last := lineFeeds(strings.ToValidUTF8(values[len(values)-1], "\uFFFD"))
		switch {
		case e.Kind == List:
			e.setRows(last)
		case e.Kind == Choice:
			e.choose(last)
		case e.Kind == Document:
			e.attach(values[0]) // the file input that follows posts an empty value
		case e.Kind == Value && e.value.control == Checkboxes:
			e.tick(values)
		case e.Kind == Flag || e.Kind == Value && e.value.control == Checkbox:
			e.set(values[0]) // a box is followed by a hidden "false", which is all that is posted when it is clear
		default:
			e.set(last)
		}
	}
	if e.Kind == Choice {
		e.openBranches()
	}
	for _, child := range e.Children {
		child.apply()
	}
	if e.sheet.action.target == e.Name && e.Kind != Group {
		e.act(e.sheet.action)
	}
}

func (e *Entry) set(text string) {
	compared, initial := text, lineFeeds(e.initial)
	if e.Kind == Value {
		compared, _ = inPicker(e.value.control, text)
	}
	if e.touched = compared != initial; e.touched {
		e.text = text
	} else {
		e.text = e.initial
	}
}

func (e *Entry) tick(values []string) {
	items := func(text string) []string { return slices.Compact(slices.Sorted(strings.FieldsSeq(text))) }
	if ticked := strings.TrimSpace(strings.Join(values, " ")); !slices.Equal(items(ticked), items(e.initial)) {
		e.set(ticked)
	}
}

// setRows arranges the rows by their keys. A key that the data lacks is a new row.
func (e *Entry) setRows(keys string) {
	loaded := e.Children
	e.Children = nil
	seen := map[int]bool{}
	for field := range strings.FieldsSeq(keys) {
		key, err := strconv.Atoi(field)
		switch {
		case err != nil || key < 1 || key > 1e9 || seen[key] || len(e.Children) >= e.max || e.sheet.count > MaxEntries:
		case key <= len(loaded):
			e.Children = append(e.Children, loaded[key-1])
		default:
			e.Children = append(e.Children, e.loadRow(key, &cursor{}))
		}
		seen[key] = true
	}
	for len(e.Children) < e.min && e.sheet.count <= MaxEntries {
		e.addRow()
	}
	e.renumber()
}

func (e *Entry) addRow() *Entry {
	key := strings.Count(e.initial, " ") + min(len(e.initial), 1)
	for _, row := range e.Children {
		key = max(key, row.key)
	}
	row := e.loadRow(key+1, &cursor{})
	e.Children = append(e.Children, row)
	return row
}

func (e *Entry) renumber() {
	for i, row := range e.Children {
		row.position = i + 1
	}
	e.set(rowKeys(e.Children))
}

func rowKeys(rows []*Entry) string {
	var keys []byte
	for _, row := range rows {
		keys = strconv.AppendInt(append(keys, ' '), int64(row.key), 10)
	}
	return strings.TrimSpace(string(keys))
}

// choose picks a branch by its number or, for programs, by its element's name.
func (e *Entry) choose(value string) {
	for _, branch := range e.Children {
		if !branch.Hidden && (value == branch.BranchValue() || value == branch.step && value != "") {
			e.set(branch.BranchValue())
			return
		}
	}
	if value == "" {
		e.set("")
	}
}

// openBranches opens the chosen branch, and those that were opened before and may hold typing.
func (e *Entry) openBranches() {
	for i, branch := range e.Children {
		if branch.Closed && (branch == e.Chosen() || e.sheet.source.Typed.Has(branch.OpenedName())) {
			e.open(i)
		}
	}
}

func (e *Entry) open(i int) {
	e.Children[i] = e.sheet.load(e.Children[i].Field, e, e.path, &cursor{})
	e.Children[i].position = i + 1
}

// OpenedName returns the name under which a form posts that it shows a branch
// that starts closed, and "" for any other entry.
func (e *Entry) OpenedName() string {
	if !e.onDemand || e.nilled {
		return ""
	}
	return e.parent.Name + "/" + e.BranchValue()
}

// removed is what a Document posts once its file has been taken off.
const removed = "none"

func (e *Entry) attach(value string) {
	if value == removed {
		e.file = File{}
		e.set(removed)
		return
	}
	id, err := strconv.ParseInt(value, 10, 64)
	if err != nil || e.sheet.source.Uploaded == nil {
		return
	}
	if name, ok := e.sheet.source.Uploaded(id); ok {
		e.file = File{id, name}
		e.set(value)
	}
}
