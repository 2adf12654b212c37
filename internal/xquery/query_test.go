package xquery

import (
	"errors"
	"strings"
	"testing"
	"time"

	"ketch/internal/dom"
)

const netData = `<Net><ok>false</ok><limit>15</limit><empty/><due>2030-01-31</due><note>a &lt; b</note>` +
	`<order id="7"><item><name>pen</name><price>1.10</price></item><item><name>ink</name><price>20</price></item>` +
	`<item><name>pad</name><price>3</price></item></order></Net>`

var testEnv = Env{Now: time.Date(2030, time.April, 30, 17, 5, 0, 0, time.FixedZone("", 10*3600))}

func document(t testing.TB, xml string) *dom.Node {
	t.Helper()
	root, err := dom.Parse(xml)
	if err != nil {
		t.Fatal(err)
	}
	return root.Parent
}

func evaluate(source string, context *dom.Node) (string, error) {
	query, err := Compile(source)
	if err != nil {
		return "", err
	}
	result, err := query.Eval(context, testEnv)
	if err != nil {
		return "", err
	}
	return result.XML()
}

// checkTable runs lines of the form "query → result" on netData. A result is XML or an error's code.
func checkTable(t *testing.T, table string) {
	t.Helper()
	context := document(t, netData)
	for line := range strings.Lines(strings.TrimSpace(table)) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " →")
		got, err := evaluate(source, context)
		if failure, ok := errors.AsType[*Error](err); ok {
			got = failure.Code
		}
		if want = strings.TrimPrefix(want, " "); got != want {
			t.Errorf("%s\n got: %s %v\nwant: %s", source, got, err, want)
		}
	}
	if context.String() != netData {
		t.Errorf("the context has changed to %s", context)
	}
}

func TestMappingsAndPredicates(t *testing.T) {
	checkTable(t, `
		<first>{/Net/order/item[1]/*}</first> → <first><name>pen</name><price>1.10</price></first>
		<note>{/Net/note/text()}</note> → <note>a &lt; b</note>
		<a>{/Net/empty/text()}</a> → <a/>
		<a>{//name/text()}</a> → <a>peninkpad</a>
		<a>{data(//name)}</a> → <a>pen ink pad</a>
		<a>{/Net/limit/number(text()) + 1}</a> → <a>16</a>
		for $i in /Net/order/* where $i/price > 2 return <n>{$i/name/text()}</n> → <n>ink</n><n>pad</n>
		boolean(/Net/ok/text()) → true
		/Net/ok/text() = 'true' → false
		/Net/missing > 3 → false
		/Net/note > 3 → FORG0001
		/Net/limit < 9 → false
		/Net/limit < '9' → true`)
}
