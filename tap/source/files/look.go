package files

import (
	"cmp"
	"context"
	"strings"

	"tap-workday-raas/catalog"
	"tap-workday-raas/tap/fault"
	"tap-workday-raas/tap/filestore"
	"tap-workday-raas/tap/source"
)

// Some servers delete a file once it has been downloaded. A run that only looks opens no file on a
// server that is known to. On any other it checks that each file is still there, and stops if one is not.

const deletesFiles = "the server deletes a file once it is downloaded, so only a sync opens one"

func (f *folder) onlyLooks() bool { return f.in.Purpose != source.ForSync }

func (f *folder) opensNothing() bool { return f.onlyLooks() && filestore.DeletesOnDownload(f.Files) }

func (f *folder) borrows() bool { return f.onlyLooks() && !strings.HasPrefix(f.URL, "file:") }

// describeUnopened gives the columns that the config alone shows.
func (f *folder) describeUnopened(ctx context.Context, schema []catalog.Column) (source.Description, error) {
	d, _, err := f.describe(ctx, nil, schema)
	if d.NoColumns != nil {
		d.NoColumns = fault.Config.Errorf("%s, and the columns are not known until then", deletesFiles).About("files").
			WithFix("set files.xsd_file, which gives them without a file")
	}
	return d, err
}

// borrow opens a file for a run that only looks.
func (f *folder) borrow(ctx context.Context, file filestore.File) (*content, error) {
	if f.opensNothing() {
		return nil, fault.Config.Errorf(deletesFiles).About("files").
			WithFix("put a copy of a file in a folder, and read that with files.url set to file:// and files.directory to the folder")
	}
	r, giveBack, err := f.store.Borrow(ctx, file)
	if err != nil {
		return nil, cmp.Or(giveBack(), err)
	}
	return &content{Reader: r, file: file, giveBack: giveBack}, nil
}

// giveBackSampled ends the download of a borrowed file whose start has been read, before the next one is opened.
func (f *folder) giveBackSampled(name string) error {
	if !f.borrows() {
		return nil
	}
	s := f.takeSampled(name)
	defer s.close()
	return s.rest.giveBack()
}
