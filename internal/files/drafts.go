package files

// Drafts is a [Reader] of the disk as it would be once some files are written.
type Drafts struct {
	Disk

	// Contents goes by a file's real path.
	Contents map[string][]byte
}

// ReadText implements [Reader].
func (d Drafts) ReadText(path string) ([]byte, error) { return readText(d, path) }

// ReadBytes implements [Reader].
func (d Drafts) ReadBytes(path string) ([]byte, error) {
	if content, isDraft := d.Contents[RealPath(path)]; isDraft {
		return content, nil
	}
	return d.Disk.ReadBytes(path)
}
