// Command dynctl plans and applies NVIDIA Dynamo, ModelExpress and Akri
// configurations on Kubernetes.
package main

import (
	"os"

	"dynctl/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
