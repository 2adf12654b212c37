package xsd

/*
#cgo pkg-config: libxml-2.0
#include <stdio.h>
#include <libxml/parser.h>
#include <libxml/xmlerror.h>

static xmlParserInputPtr refuse(const char *url, const char *id, xmlParserCtxtPtr context) { return NULL; }
static void refuseEntities(void) { xmlSetExternalEntityLoader(refuse); }

static __thread int firstLine;
static __thread char firstMessage[1024];

static void keepFirst(void *context, const xmlError *error) {
	if (firstMessage[0] == 0 && error->level >= XML_ERR_ERROR && error->message != NULL) {
		firstLine = error->line;
		snprintf(firstMessage, sizeof firstMessage, "%s", error->message);
	}
}

static void listen(void) {
	firstLine = firstMessage[0] = 0;
	xmlSetStructuredErrorFunc(NULL, (xmlStructuredErrorFunc)keepFirst);
}

static const char *heard(int *line) {
	xmlSetStructuredErrorFunc(NULL, NULL);
	*line = firstLine;
	return firstMessage;
}
*/
import "C"

import (
	"cmp"
	"runtime"
	"strings"
	"sync"

	xsdvalidate "github.com/terminalstatic/go-xsd-validate"
)

var startLibxml2 = sync.OnceFunc(func() {
	_ = xsdvalidate.Init() // fails only when it has been called before
	C.refuseEntities()
})

// parseSchema returns a handler, or the line and text of the first error.
// go-xsd-validate drops that line, so it is read from libxml2, whose error
// handlers belong to a thread.
func parseSchema(text []byte) (handler *xsdvalidate.XsdHandler, line int, reason string) {
	startLibxml2()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.listen()
	handler, err := xsdvalidate.NewXsdHandlerMem(text, xsdvalidate.ParsErrDefault)
	var at C.int
	reason = C.GoString(C.heard(&at))
	if err != nil {
		return nil, int(at), strings.ToValidUTF8(cmp.Or(reason, err.Error()), "")
	}
	return handler, 0, ""
}
