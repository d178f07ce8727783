package readonly

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"net/url"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// isDryRun reports whether a write asks for a dry run in the place where the server will look.
func isDryRun(request *http.Request, t target, body []byte) bool {
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil || !t.honoursDryRun() {
		return false
	}
	isInQuery := isAll(query["dryRun"])
	switch request.Method {
	case http.MethodPut, http.MethodPatch:
		return isInQuery
	case http.MethodPost:
		// The server takes an eviction for a dry run if either place says so.
		isEviction := t.group == "" && t.resource == "pods" && t.subresource == "eviction"
		return isInQuery || isEviction && isDryEviction(mediaType(request), body)
	case http.MethodDelete:
		// The server ignores the query of a DELETE that has a body.
		if len(body) > 0 {
			return isDryDelete(mediaType(request), body)
		}
		return isInQuery
	default:
		return false
	}
}

func isAll(dryRun []string) bool { return slices.Equal(dryRun, []string{metav1.DryRunAll}) }

// mediaType returns the format in which the server will read the body, or "" if that is in doubt.
func mediaType(request *http.Request) string {
	values := request.Header.Values("Content-Type")
	if len(values) != 1 {
		return ""
	}
	name, _, err := mime.ParseMediaType(values[0])
	if err != nil {
		return ""
	}
	return name
}

func isDryEviction(format string, eviction []byte) bool {
	return format == runtime.ContentTypeJSON && isDryDelete(format, jsonField(eviction, "deleteOptions"))
}

// isDryDelete reads DeleteOptions, in the two formats that clients send.
func isDryDelete(format string, options []byte) bool {
	switch format {
	case runtime.ContentTypeJSON:
		var dryRun []string
		err := json.Unmarshal(jsonField(options, "dryRun"), &dryRun)
		return err == nil && isAll(dryRun)
	case runtime.ContentTypeProtobuf:
		return isAll(protobufDryRun(options))
	default:
		return false
	}
}

// jsonField returns a field of an object, or nil. It minds the case of the name, as
// the server does. Decoding into a struct would take "dryrun" for "dryRun".
func jsonField(object []byte, name string) []byte {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil
	}
	return fields[name]
}

// protobufDryRun returns the dryRun field of DeleteOptions in Kubernetes' envelope, or nil.
func protobufDryRun(body []byte) []string {
	wrapped, hasPrefix := bytes.CutPrefix(body, []byte("k8s\x00"))
	var envelope runtime.Unknown
	if !hasPrefix || envelope.Unmarshal(wrapped) != nil || envelope.Kind != "DeleteOptions" {
		return nil
	}
	var options metav1.DeleteOptions
	if err := options.Unmarshal(envelope.Raw); err != nil {
		return nil
	}
	return options.DryRun
}
