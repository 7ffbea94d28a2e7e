package reducer_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

type task struct {
	Owner string
	Rank  int
}

func (t *task) Facts(f *reducer.Facts) {
	f.String("owner", &t.Owner)
	f.Int("rank", &t.Rank)
}

// laterTask has its Go fields renamed, its facts in another order, and a new optional one.
type laterTask struct {
	Order       int
	Holder, Tag string
}

func (t *laterTask) Facts(f *reducer.Facts) {
	f.String("tag", &t.Tag)
	f.Int("rank", &t.Order)
	f.String("owner", &t.Holder)
}

type board struct {
	tasks   *reducer.Table[task]
	byOwner *reducer.Index[task]
}

// newBoard folds edits, which stand in for events.
func newBoard(t *testing.T) *reducer.Projection[*board, func(*board)] {
	edit := func(b *board, do func(*board)) reducer.Outcome { do(b); return reducer.Outcome{} }
	p, err := reducer.New(reducer.Definition[*board, func(*board)]{
		Name: "board",
		Open: func(s *reducer.Store) *board {
			b := &board{tasks: reducer.NewTable[task](s, "task")}
			b.byOwner = b.tasks.Index(func(t *task) (string, int64, bool) { return t.Owner, int64(t.Rank), t.Owner != "" })
			return b
		},
		Rules: []reducer.Rule[*board, func(*board)]{edit, edit, edit},
		Steps: []reducer.Step[*board]{{To: 2, Apply: func(b *board) { b.tasks.Delete("a") }}},
	}, 1)
	if err != nil {
		t.Fatal(err)
	}
	p.Apply(func(b *board) {
		b.tasks.Put("a", task{"ann", 2})
		b.tasks.Put("b", task{"ann", 1})
		b.tasks.Put("c", task{"bob", 1})
	}, nil)
	return p
}

func TestChangesAreTheNetEffect(t *testing.T) {
	_, changes := newBoard(t).Apply(func(b *board) {
		b.tasks.Put("z", task{"x", 1})
		b.tasks.Put("z", task{"y", 1})
		b.tasks.Put("a", task{"ann", 2})
		b.tasks.Put("gone", task{})
		b.tasks.Delete("gone")
		b.tasks.Delete("c")
	}, nil)
	if len(changes) != 2 || changes[0].Key != "c" || changes[0].Digest != 0 || changes[1].Before != nil ||
		changes[1].Digest != reducer.Digest(map[string]string{"owner": "y", "rank": "1"}) {
		t.Errorf("the changes are %+v", changes)
	}
}

func TestDigestsRestOnDeclaredFacts(t *testing.T) {
	digest := func(row reducer.Row) int64 { return reducer.Digest(reducer.FactsOf(row)) }
	today := digest(&task{"ann", 2})
	if today != digest(&laterTask{Holder: "ann", Order: 2}) {
		t.Error("a renamed field or an unused new one changed the digest")
	}
	if today == digest(&laterTask{Holder: "ann", Order: 2, Tag: "x"}) || today == digest(&laterTask{Tag: "ann", Order: 2}) {
		t.Error("another fact left the digest as it was")
	}
}

func TestForksAndRestoredStatesAreIndependent(t *testing.T) {
	p := newBoard(t)
	fork, restored := p.Fork(), newBoard(t)
	p.Apply(func(b *board) { b.tasks.Put("b", task{"bob", 0}) }, nil)
	for entity := range p.Entities() {
		if err := restored.Restore(entity); err != nil {
			t.Fatal(err)
		}
	}
	owned := func(b *board) string {
		return fmt.Sprint(slices.Collect(b.byOwner.Groups()), slices.Collect(b.byOwner.Keys("ann")), slices.Collect(b.byOwner.Keys("bob")))
	}
	if owned(fork.State) != "[ann bob] [b a] [c]" || owned(p.State) != "[ann bob] [a] [b c]" || owned(restored.State) != owned(p.State) {
		t.Errorf("fork %s, original %s, restored %s", owned(fork.State), owned(p.State), owned(restored.State))
	}
	if err := p.Restore(reducer.Entity{Table: "task", Key: "n", Facts: map[string]string{"tag": "x"}}); !errors.Is(err, events.ErrUnknown) {
		t.Errorf("an unknown fact gives %v", err)
	}
}

func TestUpgrades(t *testing.T) {
	p := newBoard(t)
	if _, changes, err := p.Upgrade(1, 2); err != nil || len(changes) != 1 || p.Version() != 2 {
		t.Errorf("the step gives %+v, %v", changes, err)
	}
	if outcome, changes, err := p.Upgrade(1, 2); err != nil || outcome.Status != "duplicate" || changes != nil {
		t.Errorf("the same step again gives %+v, %v", outcome, err)
	}
	if _, _, err := p.Upgrade(2, 3); !errors.Is(err, reducer.ErrMissingStep) || p.Version() != 2 {
		t.Errorf("a missing step gives %v", err)
	}
	if _, _, err := p.Upgrade(2, 4); !errors.Is(err, events.ErrUnknown) {
		t.Errorf("an unknown version gives %v", err)
	}
}

func TestAHeadWithAFlippedBitIsDamaged(t *testing.T) {
	data := (&reducer.Head{Journal: "j", Position: 7}).Encode()
	if head, err := reducer.DecodeHead(data); err != nil || head.Position != 7 {
		t.Fatal(head, err)
	}
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 1
		if _, err := reducer.DecodeHead(flipped); !errors.Is(err, reducer.ErrDamagedHead) {
			t.Errorf("a flip in byte %d gives %v", i, err)
		}
	}
}

// TestProjectionsArePureAndDeclareEveryField checks what the linter's import rules cannot: no
// goroutines, and no field of a row that evidence and heads would miss.
func TestProjectionsArePureAndDeclareEveryField(t *testing.T) {
	files, _ := filepath.Glob("../projections/*/*.go")
	rows := 0
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		structs := map[string]*ast.StructType{}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GoStmt, *ast.SelectStmt:
				t.Errorf("%s uses a goroutine or select", name)
			case *ast.TypeSpec:
				structs[node.Name.Name], _ = node.Type.(*ast.StructType)
			case *ast.FuncDecl:
				if node.Name.Name == "Facts" {
					rows++
					checkDeclared(t, node, structs)
				}
			}
		}
	}
	if rows < 10 {
		t.Errorf("only %d row types were found", rows)
	}
}

func checkDeclared(t *testing.T, facts *ast.FuncDecl, structs map[string]*ast.StructType) {
	var row string
	for node := range ast.Preorder(facts.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			row = name.Name
		}
	}
	declared := map[string]bool{}
	for node := range ast.Preorder(facts.Body) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			declared[selector.Sel.Name] = true
		}
	}
	for _, field := range structs[row].Fields.List {
		for _, name := range field.Names {
			if !declared[name.Name] {
				t.Errorf("%s.%s is missing from its Facts", row, name.Name)
			}
		}
	}
}
