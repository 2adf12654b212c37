package script

import (
	"math/big"
	"reflect"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// Arithmetic goes through two functions, whose names no script can write. That
// keeps whole numbers exact to 64 bits, and it is the only place to stop a text
// that doubles: the interpreter joins texts lazily and allocates them in one go.
const (
	calculateName = "<calculate>"
	checkName     = "<check>"
)

type operation struct {
	exact  func(z, x, y *big.Int) *big.Int // nil, or a nil result, leaves it to JavaScript
	native *goja.Program
}

var operations = map[token.Token]operation{
	token.PLUS:       {(*big.Int).Add, binary("+")},
	token.MINUS:      {(*big.Int).Sub, binary("-")},
	token.MULTIPLY:   {(*big.Int).Mul, binary("*")},
	token.SLASH:      {exactQuotient, binary("/")},
	token.REMAINDER:  {remainder, binary("%")},
	token.EXPONENT:   {nil, binary("**")},
	token.SHIFT_LEFT: {nil, binary("<<")},
}

func binary(operator string) *goja.Program {
	return goja.MustCompile("", "(function(a,b){return a"+operator+"b})", false)
}

func remainder(z, x, y *big.Int) *big.Int {
	if y.Sign() == 0 {
		return nil
	}
	return z.Rem(x, y)
}

func exactQuotient(z, x, y *big.Int) *big.Int {
	if rest := remainder(z, x, y); rest == nil || rest.Sign() != 0 {
		return nil
	}
	return z.Quo(x, y)
}

func routeArithmetic(tree *ast.Program) {
	walk(reflect.ValueOf(tree.Body), func(node ast.Node) ast.Node {
		switch node := node.(type) {
		case *ast.NumberLiteral:
			if whole, ok := node.Value.(int64); ok && whole > maxExact {
				node.Value = big.NewInt(whole)
			}
		case *ast.BinaryExpression:
			if _, routed := operations[node.Operator]; routed {
				return calculation(node.Operator, node.Left, node.Right)
			}
		case *ast.AssignExpression:
			if _, routed := operations[node.Operator]; !routed {
				break
			}
			if _, named := node.Left.(*ast.Identifier); named {
				return &ast.AssignExpression{Operator: token.ASSIGN, Left: node.Left, Right: calculation(node.Operator, node.Left, node.Right)}
			}
			return call(&ast.Identifier{Name: checkName, Idx: node.Left.Idx0()}, node)
		}
		return node
	})
}

func calculation(operator token.Token, left, right ast.Expression) ast.Expression {
	at := left.Idx0()
	return call(&ast.Identifier{Name: calculateName, Idx: at}, &ast.NumberLiteral{Idx: at, Value: int64(operator)}, left, right)
}

func call(callee *ast.Identifier, arguments ...ast.Expression) ast.Expression {
	return &ast.CallExpression{Callee: callee, ArgumentList: arguments, LeftParenthesis: callee.Idx, RightParenthesis: callee.Idx}
}

func (r *run) calculate(call goja.FunctionCall) goja.Value {
	operator := token.Token(call.Argument(0).ToInteger())
	left, right := call.Argument(1), call.Argument(2)
	x, xWhole := whole(left)
	y, yWhole := whole(right)
	if exact := operations[operator].exact; exact != nil && xWhole && yWhole {
		if z := exact(new(big.Int), big.NewInt(x), big.NewInt(y)); z != nil && z.IsInt64() {
			return Integer(z.Int64()).toJS(r)
		}
	}
	if operator != token.PLUS || !goja.IsString(left) && !goja.IsString(right) {
		left, right = r.rounded(left), r.rounded(right)
	}
	if r.operators[operator] == nil {
		r.operators[operator], _ = goja.AssertFunction(must(r.vm.RunProgram(operations[operator].native)))
	}
	return r.checked(must(r.operators[operator](nil, left, right)))
}

// whole reads a number that is exactly an integer.
func whole(value goja.Value) (int64, bool) {
	if !goja.IsNumber(value) && !goja.IsBigInt(value) {
		return 0, false
	}
	result, _ := single(value)
	integer, ok := result.(Integer)
	return int64(integer), ok
}

// rounded turns an integer that is too large for a JavaScript number into the nearest one.
func (r *run) rounded(value goja.Value) goja.Value {
	if !goja.IsBigInt(value) {
		return value
	}
	nearest, _ := value.Export().(*big.Int).Float64()
	return r.vm.ToValue(nearest)
}
