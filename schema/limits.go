package schema

// The limits of the language, as docs/language.md states them.
const (
	maxFileBytes   = 16 << 20
	maxTotalBytes  = 128 << 20
	maxTokens      = 1_500_000
	maxTotalTokens = 3_000_000
	maxNesting     = 200
	maxOperators   = 2000
	maxModuleDepth = 16
	maxChain       = 1000
	maxInstances   = 50_000
	maxYAMLNodes   = 1_000_000
	maxDigits      = 1200
	// maxJoined bounds the bytes that the HCL parser copies for one text: it joins
	// the lines of a heredoc one by one, which is quadratic.
	maxJoined = 20 << 30

	maxDiagnostics = 500
	maxDetail      = 2000
	maxSuggested   = 200_000
)

const tooManyDigits = "A number has more than 1,200 digits."

// limitError is input past a limit, at a line.
type limitError struct {
	line int
	what string
}

func (e *limitError) Error() string { return e.what }
