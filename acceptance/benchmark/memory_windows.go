package main

import "os"

// peakMemory is unknown: Windows does not report it for a process that has ended.
func peakMemory(*os.ProcessState) int64 { return 0 }
