package plan_test

import (
	"bytes"
	"testing"

	"dynctl/providers"
)

func TestASecretThatAWebhookCopiedIsNotRecorded(t *testing.T) {
	f := load(t, `secret "s" { data = { token = "canary-one" } }`)
	answer := f.marked(providers.NewPath("metadata", "annotations", "copy").With(f.stack.Objects[0].Body, "token=canary-one"))
	record := f.decide(nil, nil).Recorded(answer)
	if bytes.Contains(encode(t, record), []byte("canary")) {
		t.Errorf("the record holds the secret: %s", record.Stored)
	}
	expect(t, "drift", drifts(f.decide(answer, record)), nil)
}
