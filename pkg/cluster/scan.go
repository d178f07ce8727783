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
	// Err says why a scan failed, or is partial when it should not be.
	Err       error
	Sightings []Sighting
	Skipped   []Skip
	// Planned holds the addresses of clusters that a plan has yet to create.
	Planned []string
	// Absent holds the IDs of clusters that the cloud was asked for and does not have.
	Absent []string
}

// Skip is something that is, or may be, a cluster but cannot be used.
type Skip struct {
	Identity
	Origin

	// Server and Tags are set as far as they are known.
	Server string
	Tags   map[string]string
	Err    error
}
