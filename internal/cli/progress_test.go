package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestVerboseLinesMakeWay(t *testing.T) {
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()

	progress := progressLine{isDrawn: true}
	progress.printAbove(screen, "first")
	showAgain := progress.hide(screen)
	progress.printAbove(screen, "second")
	Streams{Err: screen}.statusf("a question")
	showAgain()

	const want = wipe + "first\na question\nsecond\n"
	if got, _ := os.ReadFile(screen.Name()); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
