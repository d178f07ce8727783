package azure

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

func TestARefusedLoginGivesEntrasReason(t *testing.T) {
	body := `{"error": "invalid_client", "error_description": "AADSTS7000215: wrong secret\nTrace ID: 1"}`
	err := &azidentity.AuthenticationFailedError{RawResponse: &http.Response{Body: io.NopCloser(strings.NewReader(body))}}
	if got := cloud.Brief(reason(err)).Error(); got != "AADSTS7000215: wrong secret" {
		t.Errorf("got %q", got)
	}
}
