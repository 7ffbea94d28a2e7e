package hostprocess

import "testing"

// No name of a program can shift the fields after it, and a status that is read has them all.
func FuzzProcStat(f *testing.F) {
	f.Add("node")
	f.Add("a) Z 1 (b\n")
	f.Fuzz(func(t *testing.T, name string) {
		if fields, err := statFields([]byte(name)); err == nil && len(fields) <= startField {
			t.Fatalf("it takes %q for a status", fields)
		}
		fields, err := statFields([]byte("7 (" + name + ") S 6 7 7 0 -1 4194304 100 0 0 0 1 2 0 0 20 0 11 0 123456 999 88\n"))
		if err != nil || fields[stateField] != "S" || fields[parentField] != "6" || fields[threadsField] != "11" || fields[startField] != "123456" {
			t.Fatalf("it is read as %q: %v", fields, err)
		}
	})
}
