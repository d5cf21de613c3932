package perfetto

import (
	"context"
	"io"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/export"
)

// browserLimit is about the largest file that surely opens in Perfetto's page,
// which has 2 GB of memory and needs up to four times the file's size.
const browserLimit = 500e6

// New returns the export to one file.
func New(job *export.Job, opts Options) (export.Func, error) {
	return func(ctx context.Context, inputs []string) error {
		sources, err := job.OpenAll(ctx, inputs)
		if err != nil {
			return err
		}
		size, err := job.Stream(func(w io.Writer) error { return Write(ctx, w, sources, opts) })
		if err != nil {
			return err
		}
		job.SayWritten(units.Bytes(size))
		if size > browserLimit {
			job.Warn("the file may be too large for a browser; " +
				"export a part with -from and -to, or open it with 'trace_processor --httpd'")
		}
		return nil
	}, job.CheckBinaryTarget("perfetto", "app.pftrace")
}
