// Command server is the ketch binary.
package main

import "ketch/cmd/server/cli"

func main() { cli.Main() }
