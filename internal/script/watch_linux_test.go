package script

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/dop251/goja"
)

func TestTimeWithoutTheProcessorDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &run{vm: goja.New()}
		defer r.watch()()
		set(r.vm.GlobalObject(), "giveWay", func() { <-time.After(3 * MaxTime) })
		if _, err := r.vm.RunString(`giveWay(); for (var i = 0; i < 1000; i++);`); err != nil {
			t.Error(err)
		}
	})
}
