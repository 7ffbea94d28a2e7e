package words

import "testing"

func TestParseSize(t *testing.T) {
	for text, want := range map[string]uint64{
		"500MB": 500e6, "1.5 GiB": 3 << 29, "2g": 2 << 30,
		"": 0, "500": 0, "MB": 0, "-1GB": 0, "1,5GB": 0, "1e3MB": 0, "90d": 0, "99999999TB": 0,
	} {
		if got, err := ParseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %d, %v", text, got, err)
		}
	}
}

func TestALimitIsWordedInTheUnitsThatWereTyped(t *testing.T) {
	for typed, want := range map[string]string{"2GB": "2 GB", "1.5GB": "1,500 MB", "500MB": "500 MB", "2GiB": "2 GiB", "500MiB": "500 MiB"} {
		bytes, _ := ParseSize(typed)
		if got := SizeLimit(bytes); got != want {
			t.Errorf("%s is worded as %s, want %s", typed, got, want)
		}
	}
}

func FuzzParseSize(f *testing.F) {
	f.Add("1.5 GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if bytes, err := ParseSize(text); int64(bytes) < 0 || err != nil && bytes != 0 {
			t.Fatalf("%q gives %d, %v", text, bytes, err)
		}
	})
}
