package source

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/goscope/goscope/internal/stack"
)

// findHeld reads the statements that lead up to a line. What a branch beside that way does, such as
// unlocking before an early return, does not count, and neither does what is deferred.
func (fn *Function) findHeld(body ast.Node, line int64, lineOf func(ast.Node) (first, last int64)) {
	ast.Inspect(body, func(node ast.Node) bool {
		if node == nil {
			return false
		}
		first, last := lineOf(node)
		switch node := node.(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.FuncLit, *ast.DeferStmt, *ast.GoStmt:
			return first <= line && line <= last
		case *ast.CallExpr:
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && first <= line {
				fn.noteCall(types.ExprString(method.X), method.Sel.Name, last < line)
			}
		}
		return true
	})
}

// noteCall knows the methods of sync's locks and of database/sql, which other pools follow.
func (fn *Function) noteCall(receiver, method string, isDone bool) {
	switch locks := stack.Locks(method); {
	case locks && !isDone:
		fn.Locking = receiver
	case !isDone:
	case locks:
		fn.Locked = append(fn.Locked, receiver)
	case method == "Unlock" || method == "RUnlock":
		fn.Locked = slices.DeleteFunc(fn.Locked, func(lock string) bool { return lock == receiver })
	case slices.Contains([]string{"Begin", "BeginTx", "Query", "QueryContext", "Conn", "Acquire"}, method):
		fn.HoldsConnection = true
	case slices.Contains([]string{"Commit", "Rollback", "Close", "Release"}, method):
		fn.HoldsConnection = false
	}
}
