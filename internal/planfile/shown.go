package planfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// shown is as much of "terraform show -json" as is read here. The refreshed state is left to tfstate.
type shown struct {
	FormatVersion string `json:"format_version"`
	Variables     map[string]struct{ Value json.RawMessage }
	Changes       []shownChange `json:"resource_changes"`
	Drift         []shownDrift  `json:"resource_drift"`
	Configuration *Summary
	Errored       bool
}

type shownChange struct {
	Address, Type, Deposed string
	ProviderName           string `json:"provider_name"`
	Change                 struct {
		Actions []string
		After   struct{ Name json.RawMessage }
		// AfterSensitive is an object, or false.
		AfterSensitive json.RawMessage `json:"after_sensitive"`
	}
}

type shownDrift struct {
	Address, Type, Mode string
	Change              struct {
		Actions []string
		Before  json.RawMessage
	}
}

func readShown(data []byte) (*Plan, error) {
	if bytes.HasPrefix(data, []byte(`{"@level":`)) && !bytes.Contains(data, []byte(`"format_version"`)) {
		return nil, errPlanLog
	}
	// This tells what else the input may be, and holds it to the limits of a state.
	if _, err := tfstate.Read(bytes.NewReader(data), func(string) bool { return false }); err != nil {
		return nil, explain(err)
	}
	text, err := files.ToUTF8(data)
	if err != nil {
		return nil, errNotPlan
	}
	document, isFound := findDocument(text)
	if !isFound {
		return nil, errNotPlan
	}

	p := &Plan{Variables: map[string]cty.Value{}, Drifted: map[string]bool{}, IsErrored: document.Errored, Summary: document.Configuration}
	for name, variable := range document.Variables {
		p.Variables[name] = jsonValue(variable.Value)
	}
	providers := p.Summary.providersByResource()
	for _, change := range document.Changes {
		p.Changes = append(p.Changes, change.convert(providers))
	}
	for _, drift := range document.Drift {
		p.Drifted[drift.Address] = actionOf(drift.Change.Actions) != NoChange
	}
	staysOrComes := func(c Change) bool { return c.Action != Delete }
	p.HidesDrift = len(p.Changes) > 0 && len(document.Drift) == 0 && !slices.ContainsFunc(p.Changes, staysOrComes)
	p.readStates = func(keep func(resourceType string) bool) (States, error) {
		return statesOfShown(data, document.Drift, keep)
	}
	return p, nil
}

// findDocument passes over the lines that a wrapper has printed before the plan.
func findDocument(text []byte) (shown, bool) {
	const maxAttempts = 100
	for range maxAttempts {
		var document shown
		err := json.NewDecoder(bytes.NewReader(text)).Decode(&document)
		if err == nil && document.FormatVersion != "" {
			return document, document.Configuration != nil
		}
		next := bytes.Index(text, []byte("\n{"))
		if next < 0 {
			break
		}
		text = text[next+1:]
	}
	return shown{}, false
}

// jsonValue is unknown for one that is too large.
func jsonValue(text json.RawMessage) cty.Value {
	var v ctyjson.SimpleJSONValue
	// cty takes time with the square of the nesting.
	const maxOpenings = 5000
	isTooLarge := len(text) > maxValueSize || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxOpenings
	if isTooLarge || v.UnmarshalJSON(text) != nil {
		return cty.DynamicVal
	}
	return v.Value
}

func (s shownChange) convert(providers map[string]Provider) Change {
	c := Change{Address: s.Address, Type: s.Type, Action: actionOf(s.Change.Actions), IsDeposed: s.Deposed != ""}
	provider, isInCode := providers[BlockAddress(s.Address)]
	c.Provider = provider
	if !isInCode {
		c.Provider = Provider{Type: lastPart(s.ProviderName), IsVague: true}
	}
	if (c.Action == Create || c.Action == Replace) && platform.IsCluster(c.Type) && !s.hasSensitiveName() {
		// A name that is known only after the apply is absent.
		_ = json.Unmarshal(s.Change.After.Name, &c.PlannedName)
	}
	return c
}

func (s shownChange) hasSensitiveName() bool {
	var sensitive struct{ Name bool }
	return json.Unmarshal(s.Change.AfterSensitive, &sensitive) != nil || sensitive.Name
}

func lastPart(source string) string { return source[strings.LastIndex(source, "/")+1:] }

func actionOf(words []string) Action {
	if len(words) > 1 && slices.Contains(words, "create") {
		return Replace
	}
	byWord := map[string]Action{"no-op": NoChange, "create": Create, "read": Defer, "delete": Delete, "forget": Forget}
	if action, isKnown := byWord[strings.Join(words, " ")]; isKnown {
		return action
	}
	return Update
}

// statesOfShown makes the previous state by taking the drift back. Data sources are not in that.
func statesOfShown(data []byte, drift []shownDrift, keep func(resourceType string) bool) (States, error) {
	refreshed, err := tfstate.Read(bytes.NewReader(data), keep)
	if err != nil {
		return States{}, explain(err)
	}
	previous, err := stateBefore(drift, keep)
	if err != nil {
		return States{}, explain(err)
	}
	hasDrifted := map[string]bool{}
	for _, r := range previous.Resources {
		hasDrifted[r.Address] = true
	}
	for _, r := range refreshed.Resources {
		if !hasDrifted[r.Address] && !r.Data {
			previous.Resources = append(previous.Resources, r)
		}
	}
	return States{Previous: previous, Refreshed: refreshed}, nil
}

// stateBefore writes what the drifted resources were in the form of a shown state, and reads that.
func stateBefore(drift []shownDrift, keep func(resourceType string) bool) (*tfstate.State, error) {
	type resource struct {
		Address string          `json:"address"`
		Mode    string          `json:"mode"`
		Type    string          `json:"type"`
		Values  json.RawMessage `json:"values"`
	}
	resources := []resource{}
	for _, d := range drift {
		resources = append(resources, resource{Address: d.Address, Mode: d.Mode, Type: d.Type, Values: d.Change.Before})
	}
	list, err := json.Marshal(resources)
	if err != nil {
		return nil, err
	}
	const frame = `{"format_version": "1.0", "terraform_version": "1", "values": {"root_module": {"resources": %s}}}`
	return tfstate.Read(bytes.NewReader(fmt.Appendf(nil, frame, list)), keep)
}
