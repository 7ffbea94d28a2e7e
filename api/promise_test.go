package api_test

import (
	"flag"
	"fmt"
	"go/constant"
	"go/types"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var promise = flag.Bool("promise", false, "add what is newly exported to "+promised)

const (
	module   = "github.com/lineage-node/lineage-node/"
	promised = "testdata/promised.txt"
)

// TestTheGoAPIOnlyGrows holds every public package to the list of what has been promised, JSON
// names included. Nothing joins that list by accident, and the flag never takes anything off it.
func TestTheGoAPIOnlyGrows(t *testing.T) {
	text, err := os.ReadFile(promised)
	if err != nil {
		t.Fatal(err)
	}
	want, have := slices.Collect(strings.Lines(string(text))), exported(t)
	for _, line := range want {
		if !slices.Contains(have, line) {
			t.Errorf("this has been promised, and is gone or changed: %s", line)
		}
	}
	added := slices.DeleteFunc(have, func(line string) bool { return slices.Contains(want, line) })
	if *promise {
		all := slices.Sorted(slices.Values(append(want, added...)))
		if err := os.WriteFile(promised, []byte(strings.Join(all, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("unexport these, or promise them with go test ./api -promise:\n%s", strings.Join(added, ""))
	}
}

func exported(t *testing.T) (lines []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}, module+"...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages cannot be loaded", err)
	}
	for _, p := range loaded {
		if p.Name == "main" || strings.Contains(p.PkgPath, "/internal/") {
			continue
		}
		_, _ = os.ReadDir(p.Dir) // so that go test does not reuse its result after a change there
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				for _, feature := range features(object) {
					lines = append(lines, strings.TrimPrefix(p.PkgPath, module)+": "+withoutParameterNames(feature)+"\n")
				}
			}
		}
	}
	return lines
}

var parameterName = regexp.MustCompile(`(\(|, )[a-z_]\w* ([^ ])`)

func withoutParameterNames(feature string) string {
	return parameterName.ReplaceAllString(feature, "$1$2")
}

// features gives one line for each thing that a program can rely on in an exported name.
func features(object types.Object) []string {
	short := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return p.Name()
	}
	if c, ok := object.(*types.Const); ok && c.Val().Kind() == constant.String { // a limit may be raised
		return []string{types.ObjectString(object, short) + " = " + c.Val().ExactString()}
	}
	named, isNamed := object.Type().(*types.Named)
	if _, isType := object.(*types.TypeName); !isType || !isNamed {
		return []string{types.ObjectString(object, short)}
	}
	lines := []string{types.ObjectString(object, short)}
	if fields, isStruct := named.Underlying().(*types.Struct); isStruct {
		lines[0] = "type " + types.TypeString(named, short) + " struct"
		for i := range fields.NumFields() {
			if f := fields.Field(i); f.Exported() {
				line := fmt.Sprintf("field %s.%s %s %s", object.Name(), f.Name(), types.TypeString(f.Type(), short), reflect.StructTag(fields.Tag(i)).Get("json"))
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, short))
		}
	}
	return lines
}
