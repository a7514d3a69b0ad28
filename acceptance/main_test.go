package acceptance

import (
	"os"
	"testing"

	"dynctl/acceptance/internal/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
