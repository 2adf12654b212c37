package oidc

import (
	"encoding/json"

	"ketch/resource/account"
)

// claims are kept raw, because the operator names one of them and providers differ in their types.
type claims map[string]json.RawMessage

// profile is what the provider says of someone.
type profile struct {
	account.Identity
	userName, firstName, lastName string
	email                         string // empty unless the provider has verified it
	groups                        []string
}

func (c claims) profile(identity account.Identity, groupsClaim string) profile {
	p := profile{Identity: identity, userName: c.text("preferred_username"), firstName: c.text("given_name"), lastName: c.text("family_name")}
	if p.firstName == "" && p.lastName == "" {
		p.firstName = c.text("name")
	}
	if string(c["email_verified"]) == "true" || c.text("email_verified") == "true" {
		p.email = c.text("email")
	}
	if json.Unmarshal(c[groupsClaim], &p.groups) != nil {
		p.groups = []string{c.text(groupsClaim)} // some send a single group without a list
	}
	return p
}

// issuedTo refuses a token that several clients may read, unless it says that this one asked for it.
func (c claims) issuedTo(client string, audience []string) bool {
	party := c.text("azp")
	return party == client || party == "" && len(audience) == 1
}

// text returns "" for a claim that is missing or is no string.
func (c claims) text(name string) (text string) {
	_ = json.Unmarshal(c[name], &text)
	return text
}
