// Package examples holds the processes and the fictional company of the demo.
package examples

import "embed"

// Files holds each process and company.ybkp under its file name.
//
//go:embed *.yawl *.xpdl *.ybkp
var Files embed.FS
