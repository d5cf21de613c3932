package inject

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Exchange is the version of all that passes between goscope and the recorder in a deployed binary: the order, the
// events, the stream and the pipes. Such a binary outlives releases of goscope, so whatever an older recorder would
// not understand needs a new version, and every older one stays readable.
const Exchange = 1

// markText is in capitals only in a binary that has a recorder, and not in goscope itself.
var markText = strings.ToUpper("goscope recorder, exchange ")

// markFlags have the linker write the mark, which also tells the recorder that it is in a deployed binary.
func (m Method) markFlags() (flags []string) {
	mark := fmt.Sprintf("%s%d, METHOD %d.", markText, Exchange, m)
	for _, variable := range []string{
		"runtime.goscopeExchange", "os.goscopeRecorderExchange", "main.goscopeRecorderExchange",
		"main.goscopeRecorderSleeps",
	} {
		flags = append(flags, "-X", variable+"="+mark)
	}
	return flags
}

// ReadMark returns the method of the recorder in an executable, which is None if 'goscope build' did not make it.
func ReadMark(executable io.Reader) (Method, error) {
	const longest = 64
	in := bufio.NewReaderSize(executable, 1<<20)
	for {
		window, err := in.Peek(in.Size())
		if match := markPattern.FindSubmatch(window); match != nil {
			return methodIn(match)
		}
		if err == io.EOF {
			return None, nil
		} else if err != nil {
			return None, err
		}
		_, _ = in.Discard(len(window) - longest) // it has just been seen
	}
}

var markPattern = regexp.MustCompile(markText + `(\d{1,9}), METHOD (\d)\.`)

func methodIn(match [][]byte) (Method, error) {
	exchange, _ := strconv.Atoi(string(match[1])) // the pattern has only digits there
	method := Method(match[2][0] - '0')
	if exchange > Exchange || method >= None {
		return None, fmt.Errorf("a later release of goscope built it, with version %d of the recorder's exchange, "+
			"and this one knows up to %d\nUpgrade goscope", exchange, Exchange)
	}
	return method, nil
}
