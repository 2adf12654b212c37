package org_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"ketch/internal/fault"
	"ketch/resource/org"
)

func describe(plan *org.PeoplePlan) (rows []string) {
	for _, row := range plan.Rows {
		rows = append(rows, fmt.Sprint(row.Person.UserID, " ", row.Outcome, ": ", row.Detail))
	}
	return rows
}

func TestSheetsAsTheyAreSaved(t *testing.T) {
	f := onSQLite(t)
	const clean = "User name,First name,Last name,Hourly rate,Roles\nzm,Zoë,Müller,1200.50,Clerk\n"
	want := []string{"zm new: first name: Zoë; last name: Müller; hourly rate: 1200.50; gained role Clerk"}
	for name, file := range map[string]string{
		"clean":            clean,
		"byte order mark":  "\uFEFF" + clean,
		"Windows-1252":     must(charmap.Windows1252.NewEncoder().String(clean)),
		"UTF-16 with tabs": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))),
		"late accents":     strings.Repeat(" ", 2000) + "\n" + clean,
		"scientific":       strings.Replace(clean, "1200.50", "1.2005E+03", 1),
		"old Mac":          strings.ReplaceAll(clean, "\n", "\r"),
		"German Excel":     "sep=;\r\nUSERNAME;Given Name;Surname;Rate (€);Role;;\r\n;;;;;;\r\nzm;Zoë;Müller;1.200,50 €;Clerk;;\r\n",
		"title":            "Staff, as of 3\" March\n\n" + clean + ",,,,\n",
		"spaces":           "user_id, name, rate, roles, floor\n zm , \"Müller, Zoë\", \"$1,200.5\", Clerk , 3",
		"name as surname":  "login|Name|First name|rate|roles\nzm|Müller|Zoë|1200,5|Clerk\nlogin|Name|First name|rate|roles",
	} {
		plan, err := f.PreviewPeople(t.Context(), org.System, []byte(file))
		if check(t, name, err, nil); err == nil {
			same(t, name, describe(plan), want)
		}
	}
	for file, words := range map[string]string{
		"":                "no header",
		"ann,Ann,Lee":     "no header",
		"PK\x03\x04":      "workbook",
		"name\nAnn":       `line 1: the header needs a column "User name"`,
		"user,login\na,b": "both for",
		"user\n":          "no people",
		"user\na\n\"b\nc": "line 3 has a quotation mark",
		"user\na\nb\x00":  "line 3 is not text",
	} {
		check(t, file, errOf(f.PreviewPeople(t.Context(), org.System, []byte(file))), fault.ErrInvalid, words)
	}
}

func TestImportPeople(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		ctx := t.Context()
		f.company()
		const good = "user,email,roles,rate\nANN,,staff,\nbob,b@example.com,\"Staff, Buyer\",\neve,,buyer;Clerk,\n"
		const bad = good + "Eve,,,\n,x@example.com,,\nfay,fay,,\ngus,,,1.200\nhal,,Staff,1,5\n1.2E+11,,,\nTotal,,,12\n"
		plan := must(f.PreviewPeople(ctx, org.System, []byte(bad)))
		same(t, "preview", describe(plan), []string{
			"ann unchanged: ",
			"bob changed: email: b@example.com; lost role Clerk; gained role Buyer; gained role Staff",
			"eve new: gained role Buyer; gained role Clerk",
			`Eve error: the user name "Eve" is also on line 4`,
			" error: the row has no user name",
			`fay error: "fay" is not an email address`,
			`gus error: column "rate": the hourly rate "1.200" could be read in two ways; write it with two decimals or without a mark`,
			`hal error: "5" stands to the right of the last column; a cell that holds the separator needs quotation marks`,
			"1.2E+11 error: the spreadsheet has rounded the user name to 1.2E+11; format the column as text",
			`Total error: "Total" does not look like a person; delete the row, or give it an email address`,
		})
		check(t, "import", errOf(f.ImportPeople(ctx, org.System, []byte(bad))), fault.ErrInvalid, "7 of the rows", "line 5")
		check(t, "nothing was added", errOf(f.Find(ctx, org.KindRole, "Buyer")), fault.ErrNotFound)

		clerks := org.Rule{DirectRoles: ids("Clerk")}
		same(t, "clerks before", f.members(clerks), ids("bob"))
		must(f.ImportPeople(ctx, org.System, []byte(good)))
		eve := must(f.ParticipantByUserID(ctx, "eve"))
		same(t, "clerks after", f.members(clerks), []org.ID{eve.ID})
		same(t, "privileges", eve.Privileges, org.DefaultPrivileges)
		same(t, "what the sheet does not mention", must(f.Participant(ctx, "bob")).Positions, ids("Head"))
		same(t, "again", must(f.ImportPeople(ctx, org.System, []byte(good))).Count, map[org.Outcome]int{org.RowUnchanged: 3})
		same(t, "by address", describe(must(f.PreviewPeople(ctx, org.System, []byte("email,rate\nb@example.com,9\nnew@example.com")))),
			[]string{"bob changed: hourly rate: 9.00", "new@example.com new: email: new@example.com"})
	})
}

func FuzzImportPeople(f *testing.F) {
	d := onSQLite(f)
	f.Add([]byte("title\nuser;name;roles;rate;admin\na;\"B, C\";x|y;1,5;yes\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := d.ImportPeople(t.Context(), org.System, file); err != nil && !fault.IsRefusal(err) {
			t.Fatal(err)
		}
	})
}
