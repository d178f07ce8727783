package plan

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// writeSighting makes a context's mark and entries say what a sighting says.
func (p *planner) writeSighting(c *context, s cluster.Sighting) (Change, error) {
	a, err := p.accessFor(c, s)
	if err != nil {
		return Change{}, err
	}
	formerID := c.mark.ID
	c.recordSighting(s)
	return p.writeEntries(c, s, a, formerID), nil
}

// writeLogin writes a context's entries from a sighting that may not change
// which endpoints the context knows.
func (p *planner) writeLogin(c *context, s cluster.Sighting) (Change, error) {
	a, err := p.accessFor(c, s)
	if err != nil {
		return Change{}, err
	}
	if !slices.Contains(c.mark.Fingerprints, s.FingerprintOf(a.server)) {
		return Change{}, problem.New("context %q has not seen this endpoint in the source that owns it", c.name).Try("sync that source instead")
	}
	return p.writeEntries(c, s, a, c.mark.ID), nil
}

// writeEntries writes a context's cluster and user, and says which parts that changed.
func (p *planner) writeEntries(c *context, s cluster.Sighting, a access, formerID string) Change {
	c.mark.SetOptions(a.options)
	p.recordVariantFlags(c)
	entry := p.config.Contexts[c.name]
	oldEntry := *entry
	hadOwnEntries := p.clusters.markedID(entry.Cluster) == formerID && p.users.markedID(entry.AuthInfo) == formerID
	ownCluster, ownUser := p.entriesMeantFor(c)
	p.applyCommandChoices(c, a.user.Exec, ownUser)
	oldCluster := c.withoutVia(copyOf(p.config.Clusters[entry.Cluster]))
	oldUser := copyOf(p.config.AuthInfos[entry.AuthInfo])

	entry.Cluster = p.clusters.ownEntry(c, entry.LocationOfOrigin, entry.Cluster, formerID)
	entry.AuthInfo = p.users.ownEntry(c, entry.LocationOfOrigin, entry.AuthInfo, formerID)
	newCluster, newUser := p.entriesOf(c.name)
	writeCluster(newCluster, c.withoutVia(ownCluster), a)
	// The entry has the cluster's own server again, until its route is applied.
	c.mark.Server = ""
	writeUser(newUser, ownUser, a)

	change := p.describe(Unchanged, c)
	change.Expires = expiry(s, newUser)
	change.Unverified = a.unverified
	if newCluster.Server != oldCluster.Server {
		change.addPart(partServer)
	}
	if !bytes.Equal(a.ca, oldCluster.CertificateAuthorityData) || oldCluster.InsecureSkipTLSVerify || oldCluster.CertificateAuthority != "" {
		change.addPart(partCA)
	}
	if !isSameLogin(oldUser, *newUser) {
		change.addPart(partLogin)
	}
	hasOtherEntries := entry.Cluster != oldEntry.Cluster || entry.AuthInfo != oldEntry.AuthInfo
	if change.Action == Unchanged && hasOtherEntries && !hadOwnEntries {
		change.addPart(partDetails)
	}
	p.applyNamespaceAndProxy(c, &change)
	p.applyRoute(c, &change)
	return change
}

// entriesMeantFor returns the entries that have the user's settings for a context.
// Those of its own file count even if an earlier file of KUBECONFIG hides them,
// and those that were written for another cluster never do.
func (p *planner) entriesMeantFor(c *context) (api.Cluster, api.AuthInfo) {
	entry := p.config.Contexts[c.name]
	clusterEntry, user := p.entriesOf(c.name)
	home := entry.LocationOfOrigin
	mayHideCluster := clusterEntry != nil && clusterEntry.LocationOfOrigin != home
	mayHideUser := user != nil && user.LocationOfOrigin != home
	if p.hasStrayEntry(c) {
		clusterEntry = nil
		user = nil
	}
	canReadHome := c.storedMark.ID != "" && p.ReadKubeconfig != nil
	if canReadHome && mayHideCluster {
		clusterEntry = cmp.Or(p.ReadKubeconfig(home).Clusters[entry.Cluster], clusterEntry)
	}
	if canReadHome && mayHideUser {
		user = cmp.Or(p.ReadKubeconfig(home).AuthInfos[entry.AuthInfo], user)
	}
	return copyOf(clusterEntry), copyOf(user)
}

// copyOf returns an entry as it is now, or an empty one for nil.
func copyOf[Entry api.Cluster | api.AuthInfo](entry *Entry) Entry {
	if entry == nil {
		var empty Entry
		return empty
	}
	return *entry
}

// writeCluster sets the server and the CA. How to get there is the user's to say, and stays.
func writeCluster(entry *api.Cluster, old api.Cluster, a access) {
	*entry = api.Cluster{
		Server:                   a.server,
		CertificateAuthorityData: a.ca,
		Extensions:               entry.Extensions,
		LocationOfOrigin:         entry.LocationOfOrigin,
		ProxyURL:                 old.ProxyURL,
		TLSServerName:            old.TLSServerName,
		DisableCompression:       old.DisableCompression,
	}
	// Another spelling of the same server is no change.
	if cluster.SameServer(old.Server, a.server) {
		entry.Server = old.Server
	}
}

// writeUser sets the login. Whom to impersonate is the user's to say, and stays.
func writeUser(entry *api.AuthInfo, old api.AuthInfo, a access) {
	user := *a.user
	user.Extensions = entry.Extensions
	user.LocationOfOrigin = entry.LocationOfOrigin
	user.Impersonate = old.Impersonate
	user.ImpersonateUID = old.ImpersonateUID
	user.ImpersonateGroups = old.ImpersonateGroups
	user.ImpersonateUserExtra = old.ImpersonateUserExtra
	*entry = user
}

// isSameLogin compares two users, apart from their files and their marks.
func isSameLogin(old, now api.AuthInfo) bool {
	old.LocationOfOrigin = now.LocationOfOrigin
	old.Extensions = now.Extensions
	return equality.Semantic.DeepEqual(&old, &now)
}

// expiry returns when the inline credentials that a user has from a sighting run out.
func expiry(s cluster.Sighting, user *api.AuthInfo) time.Time {
	if user.Exec != nil {
		return time.Time{}
	}
	for _, credentials := range []cluster.Credentials{s.Access.User, s.Access.Admin} {
		if credentials.Token == user.Token && bytes.Equal(credentials.Certificate, user.ClientCertificateData) {
			return credentials.Expires
		}
	}
	return time.Time{}
}
