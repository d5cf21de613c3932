package units

import (
	"testing"
	"time"
)

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Duration(0), "0"}, {Duration(999), "999ns"}, {Duration(1000), "1.00µs"}, {Duration(9996), "10.0µs"},
		{Duration(99_960), "100µs"}, {Duration(999_600), "1.00ms"}, {Duration(time.Hour), "3,600s"},
		{Bytes(int64(12)), "12 B"}, {Bytes(uint64(4 << 20)), "4.19 MB"},
		{Count(1234567), "1,234,567"}, {Plural(1, "cycle"), "1 cycle"}, {Plural(0, "cycle"), "0 cycles"},
		{Percent(0), "0%"}, {Percent(0.0001), "<0.1%"}, {Percent(0.0123), "1.2%"}, {Percent(0.5), "50%"},
		{Percent(0.996), "99.6%"}, {Percent(0.99999), ">99.9%"}, {Percent(1), "100%"}, {Share(int64(0), 0), "0%"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestNegative(t *testing.T) {
	for _, tc := range [][2]string{
		{Count(-200), "-200"}, {Count(-123456), "-123,456"}, {Bytes(int64(-5e8)), "-500 MB"},
		{Duration(-1500), "-1.50µs"},
		{Percent(-0.012), "-1.2%"}, {Percent(-0.0001), "<0.1%"}, {Share[int64](0, -5), "0%"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}
