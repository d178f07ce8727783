package platform

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// draft is a sighting that has not been checked and may lack parts.
type draft struct {
	cluster.Sighting

	// err is the first thing found wrong.
	err error
	// piecemeal marks a draft whose server and CA may be elsewhere in the state.
	piecemeal bool
	// userName is that of the user in its kubeconfig, if it has one.
	userName string
	// suggest gives the remedy for a missing part.
	suggest func(cluster.Platform, part) []string
}

// part is something that a context cannot do without.
type part string

const (
	partServer      part = "endpoint"
	partCA          part = "CA"
	partName        part = "cluster name"
	partRegion      part = "region"
	partCredentials part = "kubeconfig or credentials"
)

// missingError is a lack, as opposed to a fault. It is not worth a word when
// the same state gives the cluster in full elsewhere.
type missingError struct{ part part }

func (e missingError) Error() string { return "it has no " + string(e.part) }

func isMissing(err error) bool {
	_, ok := errors.AsType[missingError](err)
	return ok
}

func (d *draft) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// server returns an endpoint as a URL, and fails d if it is not a sound one.
func (d *draft) server(text string) string {
	server, err := parseServer(text)
	d.fail(err)
	return server
}

func (d *draft) setCA(text string) {
	ca, err := parseCA(text)
	d.CA = ca
	d.fail(err)
}

// setID takes the identity from a cloud address of the given platform.
func (d *draft) setID(p cluster.Platform, text string) {
	d.Platform = p
	id, ok := parseID(text)
	switch {
	case ok && id.Platform == p:
		id.Region = cmp.Or(id.Region, d.Region)
		d.Identity = id
	case text != "":
		d.fail(fmt.Errorf("%.120q is not the address of a cluster on %s", text, p))
	}
}

// learn fills the blanks of d's identity from another view of the same cluster.
func (d *draft) learn(id cluster.Identity) {
	if d.Platform != "" && d.Platform != id.Platform || d.Name != "" && id.Name != "" && d.Name != id.Name {
		return
	}
	d.Identity = cluster.Identity{
		Platform:  id.Platform,
		Partition: cmp.Or(d.Partition, id.Partition),
		Account:   cmp.Or(d.Account, id.Account),
		Group:     cmp.Or(d.Group, id.Group),
		Region:    cmp.Or(d.Region, id.Region),
		Name:      cmp.Or(d.Name, id.Name),
	}
}

// borrow completes d from a related draft of the same state. Server and CA
// are only ever taken together.
func (d *draft) borrow(from *draft) {
	if from.err != nil || from.Endpoints.Default == "" {
		return
	}
	if d.piecemeal && d.CA == nil && from.CA != nil {
		d.Endpoints = from.Endpoints
		d.CA = from.CA
	}
	if !cluster.SameServer(d.Endpoints.Default, from.Endpoints.Default) || !bytes.Equal(d.CA, from.CA) {
		return
	}
	if d.piecemeal && from.piecemeal {
		d.learn(from.Identity)
		d.Label = cmp.Or(d.Label, from.Label)
	}
	if !d.Access.User.Usable() {
		d.Access.User = from.Access.User
	}
	if !d.Access.Admin.Usable() {
		d.Access.Admin = from.Access.Admin
	}
	d.Access.Entra = d.Access.Entra || from.Access.Entra
	d.Access.Tenant = cmp.Or(d.Access.Tenant, from.Access.Tenant)
}

// check returns what keeps d from being a sighting.
func (d *draft) check() error {
	if d.err != nil {
		return d.err
	}
	if d.Endpoints.Default == "" {
		return missingError{partServer}
	}
	c, ok := cloudOf(d.Platform)
	switch {
	case ok && len(d.CA) == 0 && d.Endpoints.Default != d.Endpoints.DNS:
		return missingError{partCA}
	case ok:
		return c.check(d.Sighting)
	default:
		return checkCarrier(d.Sighting)
	}
}
