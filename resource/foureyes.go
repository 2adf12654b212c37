package resource

import (
	"slices"

	"ketch/internal/fault"
	"ketch/resource/distribute"
	"ketch/resource/org"
)

// separate keeps from an item everyone who has completed a task that it must be separate from.
func (t *turn) separate(j *job) error {
	for _, task := range j.plan.SeparateFrom {
		if task == distribute.Launcher {
			j.keepFrom(org.ID(t.c.Case().LaunchedBy))
			continue
		}
		done, err := t.completions(task)
		if err != nil {
			return err
		}
		for _, completion := range done {
			j.keepFrom(completion.Participant)
			j.keepFrom(completion.Substitute)
		}
	}
	return nil
}

// keepFrom also withdraws an offer by name, which would otherwise pass to the person's substitute.
func (j *job) keepFrom(person org.ID) {
	if person == "" {
		return
	}
	j.Separated = j.Separated.With(person)
	if i := slices.Index(j.Named, person); i >= 0 {
		j.Named = slices.Concat(j.Named[:i], j.Named[i+1:])
	}
}

// separateOpenItem applies four-eyes anew to an item that has been distributed.
func (t *turn) separateOpenItem(j *job) error {
	if err := t.separate(j); err != nil {
		return err
	}
	if j.Status.Held() && slices.Contains(j.Separated, j.Holder) {
		return t.redistribute(j, "four-eyes: its holder has since completed a task that it must be separate from")
	}
	return t.redistributeIfStranded(j)
}

// redistribute takes an item from its holder and treats it as new.
func (t *turn) redistribute(j *job, why string) error {
	t.record(j, ItemTakenBack, j.Holder, why)
	if err := t.takeBack(j, why); err != nil {
		return err
	}
	return t.distribute(j)
}

func fourEyesRefusal(person *org.Participant, j *job) error {
	return fault.Forbidden("four-eyes: %s has had a part in this case that %s must be separate from", person.Name(), j.task.Name)
}
