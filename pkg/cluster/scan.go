package cluster

// Status says how much of a source a scan saw.
type Status int

// A scan is Failed until shown otherwise, so that "could not look" is never
// taken for "found nothing".
const (
	Failed Status = iota
	// Partial scans show that clusters exist, never that one is gone.
	Partial
	Complete
)

// Scan is the result of reading one source.
type Scan struct {
	Source Source
	Status Status
	// Err says why a scan failed.
	Err       error
	Sightings []Sighting
	Skipped   []Skip
	// Planned holds the addresses of clusters that a plan has yet to create.
	Planned []string
}

// Skip is something that is, or may be, a cluster but cannot be used.
type Skip struct {
	Identity
	Origin

	Err error
}
