package script

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"
)

// The bounds on a script and on each of its runs.
const (
	MaxSource = 64 << 10    // bytes
	MaxTime   = time.Second // of the processor
	MaxDepth  = 200         // nested calls
	MaxText   = 1 << 20     // characters in one text
	MaxItems  = 100_000     // in one array
	MaxGrowth = 256 << 20   // bytes of heap
)

var (
	errTooSlow  = fmt.Errorf("the script ran for more than %v", MaxTime)
	errTooDeep  = fmt.Errorf("the script's calls are nested more than %d deep", MaxDepth)
	errTooLong  = fmt.Errorf("the script makes a text of more than %d characters", MaxText)
	errTooMany  = fmt.Errorf("the script makes an array of more than %d items", MaxItems)
	errTooHeavy = fmt.Errorf("the script takes more than %d MB of memory", MaxGrowth>>20)
)

// The interpreter cannot interrupt a match that backtracks, and this is the only way to bound one.
func init() { regexp2.DefaultMatchTimeout = MaxTime }

func (r *run) limitText(length int) {
	if length > MaxText {
		r.abort(errTooLong)
	}
}

// checked ends the run if a value has grown too large.
func (r *run) checked(value goja.Value) goja.Value {
	if text, ok := value.(goja.String); ok {
		r.limitText(text.Length())
	} else if goja.IsBigInt(value) {
		if _, fits := whole(value); !fits {
			r.abort(errors.New("the script makes an integer of more than 64 bits"))
		}
	}
	return value
}

// lengthOf returns the length of something that is used as an array.
func (r *run) lengthOf(value goja.Value) int {
	object, ok := value.(*goja.Object)
	if !ok || object.Get("length") == nil {
		return 0
	}
	length := object.Get("length").ToInteger()
	if length > MaxItems {
		r.abort(errTooMany)
	}
	return int(max(length, 0))
}

// guardLibrary checks, before the call, those library functions that cannot be
// interrupted and can make far more than they are given.
func (r *run) guardLibrary() {
	texts, arrays, functions := r.prototype("String"), r.prototype("Array"), r.prototype("Function")
	r.guard(texts, "repeat", func(call goja.FunctionCall) {
		r.limitText(textLength(call.This) * int(min(call.Argument(0).ToInteger(), MaxText+1)))
	})
	r.guard(texts, "padStart padEnd", func(call goja.FunctionCall) { r.limitText(int(call.Argument(0).ToInteger())) })
	r.guard(texts, "replace replaceAll", func(call goja.FunctionCall) {
		// At worst every character is replaced, and each $ stands for the whole text.
		length, replacement := textLength(call.This), call.Argument(1).String()
		whole := strings.Count(replacement, "$'") + strings.Count(replacement, "$`")
		if float64(length)*float64(len(replacement)+whole*length) > MaxGrowth {
			r.abort(errTooLong)
		}
	})
	r.guard(texts, "concat", func(call goja.FunctionCall) {
		length := textLength(call.This)
		for _, argument := range call.Arguments {
			length += textLength(argument)
		}
		r.limitText(length)
	})
	r.guard(arrays, "join", r.checkJoin)
	r.guard(arrays, `concat every fill filter find findIndex forEach includes indexOf lastIndexOf map reduce
		reduceRight reverse shift slice some sort splice unshift`, r.checkArrays)
	r.guard(functions, "apply", r.checkArrays)
	remove(arrays, "copyWithin findLast findLastIndex flat flatMap toLocaleString toReversed toSorted toSpliced with")
	remove(r.standard.Get("Array").ToObject(r.vm), "from fromAsync")
	remove(r.standard.Get("Object").ToObject(r.vm), "fromEntries groupBy")
	remove(r.standard.Get("String").ToObject(r.vm), "raw")
	remove(functions, "constructor") // it compiles text, as eval does
}

func (r *run) guard(owner *goja.Object, names string, check func(goja.FunctionCall)) {
	for name := range strings.FieldsSeq(names) {
		original, _ := goja.AssertFunction(owner.Get(name))
		set(owner, name, func(call goja.FunctionCall) goja.Value {
			if r.guarded++; r.guarded > MaxDepth {
				r.abort(errTooDeep)
			}
			defer func() { r.guarded-- }()
			check(call)
			return r.checked(must(original(call.This, call.Arguments...)))
		})
	}
}

func remove(owner *goja.Object, names string) {
	for name := range strings.FieldsSeq(names) {
		set(owner, name, goja.Undefined())
	}
}

func textLength(value goja.Value) int { return len(value.String()) }

func (r *run) checkArrays(call goja.FunctionCall) {
	r.lengthOf(call.This)
	for _, argument := range call.Arguments {
		r.lengthOf(argument)
	}
}

func (r *run) checkJoin(call goja.FunctionCall) {
	items, separator, length := call.This.ToObject(r.vm), 1, 0
	if goja.IsString(call.Argument(0)) {
		separator = textLength(call.Argument(0))
	}
	for i := range r.lengthOf(items) {
		length += separator
		if item := items.Get(strconv.Itoa(i)); item != nil {
			length += textLength(item)
		}
		r.limitText(length)
	}
}
