package main

import "time"

// parse returns the path that follows the numbers.
func (o *goscopeRecorderOrder) parse(text []byte) (tracePath string, isWhole bool) {
	if len(text) == 0 || text[len(text)-1] != 0 {
		return "", false
	}
	text = text[:len(text)-1]
	for _, n := range []*int64{
		&o.maxBytes, &o.duration, &o.cpuHz, &o.wants, &o.period, &o.memBytes, &o.blockNanos, &o.mutexFraction,
	} {
		*n, text = goscopeRecorderCutNumber(text)
	}
	for len(text) > 0 && text[0] >= '0' && text[0] <= '9' { // the rest is for the full recorder
		_, text = goscopeRecorderCutNumber(text)
	}
	return string(text), true
}

func goscopeRecorderLine(event string, value int64, detail string) []byte {
	now := goscopeRecorderItoa(time.Now().UnixNano())
	return []byte(event + " " + now + " " + goscopeRecorderItoa(value) + " " + detail + "\n")
}

func goscopeRecorderCutNumber(text []byte) (n int64, rest []byte) {
	for i, c := range text {
		if c == ' ' {
			return n, text[i+1:]
		}
		n = n*10 + int64(c-'0')
	}
	return n, nil
}

func goscopeRecorderItoa(n int64) string {
	digit := "0123456789"[n%10:][:1]
	if n < 10 {
		return digit
	}
	return goscopeRecorderItoa(n/10) + digit
}
