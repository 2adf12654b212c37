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
			j.Separated = j.Separated.With(org.ID(t.c.Case().LaunchedBy))
			continue
		}
		done, err := t.completions(task)
		if err != nil {
			return err
		}
		for _, completion := range done {
			if j.Separated = j.Separated.With(completion.Participant); completion.Substitute != "" {
				j.Separated = j.Separated.With(completion.Substitute)
			}
		}
	}
	return nil
}

// separateOpenItems applies a completion to the items that were distributed before it.
func (t *turn) separateOpenItems(done *job) error {
	tasks := t.spec.Separations[done.Task]
	if len(tasks) == 0 {
		return nil
	}
	stored, err := t.caches.Items.OfTasks(t.ctx, t.caseID, tasks)
	if err != nil {
		return err
	}
	open, err := t.jobs(stored, func(item *Item) bool { return slices.Contains(tasks, item.Task) })
	if err != nil {
		return err
	}
	for _, j := range open {
		if err := t.separateOpenItem(j); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) separateOpenItem(j *job) error {
	// The completion may have ended it too.
	if run, err := t.c.Run(j.ID); err != nil || !run.Status.Live() {
		return err
	}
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
