package memory

import (
	"context"
	"fmt"
	"unsafe"

	"golang.org/x/net/html"
)

// MaxTree is the most bytes in the tree of a page.
const MaxTree = 256 << 20

// What a node and an attribute take, apart from their text.
const (
	NodeSize = int64(unsafe.Sizeof(html.Node{}))
	AttrSize = int64(unsafe.Sizeof(html.Attribute{}))
)

// ErrTreeLimit is the error for a tree that is past MaxTree.
var ErrTreeLimit = fmt.Errorf("the page is past the tree limit of %d MiB, which is about two million elements and texts", MaxTree>>20)

// SizeOf returns the bytes of one node, without its children.
func SizeOf(n *html.Node) int64 {
	size := NodeSize + int64(len(n.Data)) + AttrSize*int64(cap(n.Attr))
	for i := range n.Attr {
		size += int64(len(n.Attr[i].Val))
	}
	return size
}

// TreeSize returns the bytes of a node, which may be nil, and of all below it.
func TreeSize(n *html.Node) int64 {
	if n == nil {
		return 0
	}
	size := SizeOf(n)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		size += TreeSize(child)
	}
	return size
}

// A Tree keeps a tree that is being built within MaxTree and its page's account.
// The zero value is an empty tree.
type Tree struct{ reserved int64 }

// Resize notes the tree's size. It fails past the limit, or if ctx has ended.
// Before any wait for room it calls pause, unless that is nil.
func (t *Tree) Resize(ctx context.Context, size int64, pause func()) error {
	if size > MaxTree {
		return ErrTreeLimit
	}
	more := size - t.reserved
	t.reserved = max(size, t.reserved)
	account := From(ctx)
	if account.TryReserve(more) {
		return context.Cause(ctx)
	}
	if pause != nil {
		pause()
	}
	return account.Reserve(ctx, more)
}

// Trim gives back all that is reserved beyond the size of the finished tree.
func (t *Tree) Trim(ctx context.Context, size int64) {
	if a := From(ctx); a != nil && size < t.reserved {
		a.budget.update(func() { a.shrink(max(a.held-(t.reserved-size), 0)) })
		t.reserved = size
	}
}
