package cli

import (
	"strings"
	"testing"
	"time"
)

func TestRemoteFlagsThatCannotWorkAreRefused(t *testing.T) {
	const engine = "http://127.0.0.1:8080/yawl"
	for _, test := range []struct {
		flags remoteFlags
		demo  bool
		want  string
	}{
		{remoteFlags{Engine: "localhost:8080"}, false, "--engine must begin with http"},
		{remoteFlags{Engine: "http://admin:YAWL@127.0.0.1"}, false, "hold no password"},
		{remoteFlags{Engine: engine}, false, "needs --engine-password"},
		{remoteFlags{Engine: engine, EnginePassword: "x", EngineResync: time.Millisecond}, false, "at least 1s"},
		{remoteFlags{Engine: engine, Role: engineRole}, false, "does not go with --engine"},
		{remoteFlags{Role: engineRole}, true, "--demo"},
	} {
		if err := test.flags.validateRemote(test.demo); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.flags, err, test.want)
		}
	}
}
