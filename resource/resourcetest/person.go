package resourcetest

import "ketch/resource/org"

// Person returns someone with a name and the default privileges, for a test to add.
func Person(userID string, adjust ...func(*org.Participant)) org.Participant {
	person := org.NewParticipant(userID)
	person.FirstName, person.LastName = userID, "Example"
	for _, change := range adjust {
		change(&person)
	}
	return person
}
