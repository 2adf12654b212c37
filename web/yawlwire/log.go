package yawlwire

import (
	"ketch/resource/account"
)

func engineLogGateway() *endpoint {
	return newEndpoint(account.KindEngine, 0, invalidAction).add(open, map[string]handler{
		"connect": (*call).connect,
	}).add(open|reasoned, map[string]handler{
		"checkConnection": checkHandle((*call).checkOwnKind, success, func(*call) (string, error) { return "", refuse("%v", errBadHandle) }),
	})
}

func resourceLogGateway() *endpoint {
	return calendarGateway()
}

// calendarGateway has only sessions. It is served so that its clients are told so in a form that they read.
func calendarGateway() *endpoint {
	return newEndpoint(account.KindService, 0, invalidAction).add(open, map[string]handler{
		"connect":         (*call).connect,
		"checkConnection": checkHandle((*call).checkOwnKind, "true", always("false")),
	})
}
