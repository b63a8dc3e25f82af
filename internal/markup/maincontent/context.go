package maincontent

import "github.com/trawl/trawl/internal/boost"

// A Context is one judgement of all the blocks, for the next to build on: a
// block among content, or built like content, is likely content too.
type Context struct {
	page    *Page
	chances []float32 // that each block is content
	mass    []float32 // the letters expected to be content, before each block and in all
	count   []float32 // likewise, the blocks
	groups  []float32 // the mass of each group
	core    *node     // the element that best holds the content and nothing else
	sure    []span    // for each block, the nearest long and likely ones before and after it
	main    int32     // the group with the most mass
}

// Context sums up a judgement, given as each block's log-odds of being content.
func (p *Page) Context(scores []float32) *Context {
	n := len(scores)
	if n == 0 {
		return nil
	}
	c := &Context{
		page: p, chances: make([]float32, n), mass: make([]float32, n+1), count: make([]float32, n+1),
		groups: make([]float32, len(p.groups)), sure: make([]span, n),
	}
	for i, score := range scores {
		b := &p.blocks[i]
		chance := boost.Probability(score)
		c.chances[i] = chance
		c.mass[i+1] = c.mass[i] + chance*float32(b.letters)
		c.count[i+1] = c.count[i] + chance
		c.groups[b.group] += chance * float32(b.letters)
		if c.groups[b.group] > c.groups[c.main] {
			c.main = b.group
		}
	}
	c.core = &p.nodes[p.bestNode(func(blocks span) float32 { return c.massOf(blocks) - 0.3*c.lettersOf(blocks) })]

	const far = 1000
	isSure := func(i int32) bool { return c.chances[i] > 0.7 && p.blocks[i].letters > sentence }
	before, after := int32(-far), int32(n+far)
	for i := range int32(n) {
		j := int32(n) - 1 - i
		c.sure[i].start, c.sure[j].end = before, after
		if isSure(i) {
			before = i
		}
		if isSure(j) {
			after = j
		}
	}
	return c
}

func (c *Context) massOf(blocks span) float32 { return c.mass[blocks.end] - c.mass[blocks.start] }

func (c *Context) lettersOf(blocks span) float32 { return float32(c.page.sum(blocks).letters()) }

// meanOf returns the chance that a letter of these blocks is content.
func (c *Context) meanOf(blocks span) float32 { return c.massOf(blocks) / (c.lettersOf(blocks) + 1) }

// IsSettled reports whether a block is so surely not content that it needs no second look.
func (c *Context) IsSettled(i int) bool { return c.chances[i] < 0.02 }

// Features appends to row what the judgement says of a block and those around it.
func (c *Context) Features(row []float32, index int) []float32 {
	p, i := c.page, int32(index)
	b := &p.blocks[i]
	total := c.mass[len(p.blocks)] + 1
	row = append(row, c.chances[i], c.chances[b.first])
	for _, reach := range [...]int32{1, 3, 10} {
		row = append(row, c.meanOf(p.clamp(i-reach, i)), c.meanOf(p.clamp(i+1, i+1+reach)))
	}

	const levels = 4
	n := p.around(i)
	for range levels {
		others := (c.count[n.blocks.end] - c.count[n.blocks.start] - c.chances[i]) / float32(max(n.blocks.len()-1, 1))
		row = append(row, c.meanOf(n.blocks), c.massOf(n.blocks)/total, others)
		n = &p.nodes[n.wider]
	}

	// The branch is the widest element around the block that has less than half of the content.
	const mostSteps = 20
	branch, steps := &p.nodes[b.owner], 0
	for steps < mostSteps && branch.depth > 0 && 2*c.massOf(p.nodes[branch.wider].blocks) < total {
		branch = &p.nodes[branch.wider]
		steps++
	}
	trunk := &p.nodes[branch.wider]
	row = append(row, float32(steps), c.meanOf(branch.blocks), c.massOf(branch.blocks)/total, float32(branch.blocks.len()),
		c.meanOf(trunk.blocks), c.massOf(trunk.blocks)/total, float32(trunk.depth-c.core.depth))

	likest := &p.groups[c.main]
	return append(row,
		c.groups[b.group]/float32(p.groups[b.group].letters+1), c.groups[b.group]/total, flag(b.group == c.main),
		c.groups[c.main]/total, c.groups[c.main]/float32(likest.letters+1),
		float32(i-c.sure[i].start), float32(c.sure[i].end-i),
		c.meanOf(span{max(b.heading, 0), i}),
		c.mass[i]/total, (total-c.mass[i+1])/total, total-c.mass[i+1], total,
		distance(i, c.core.blocks), c.meanOf(c.core.blocks), c.massOf(c.core.blocks)/total,
	)
}
