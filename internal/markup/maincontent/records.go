package maincontent

// leastRecords is how many make a list. A record is one of several siblings that are built
// alike and hold several blocks each, such as a product's card, a teaser or a forum's post.
const leastRecords = 3

// A family is the siblings that are built alike.
type family struct {
	parent int32
	path   uint32
}

// findRecords gives each element the record that it is in. Of nested ones, that
// is the one with the most siblings.
func (p *Page) findRecords() {
	for i := 1; i < len(p.nodes); i++ {
		if n := &p.nodes[i]; n.blocks.len() > 1 {
			p.familySizes[family{n.parent, n.path}]++
		}
	}
	var longest int32
	for i := 1; i < len(p.nodes); i++ {
		n := &p.nodes[i]
		parent := &p.nodes[n.parent]
		n.record = parent.record
		if n.blocks.len() <= 1 {
			continue
		}
		n.alike = p.familySizes[family{n.parent, n.path}]
		if n.alike < leastRecords || n.alike <= p.nodes[n.record].alike {
			continue
		}
		n.record = int32(i)
		if letters := p.sum(parent.blocks).letters(); letters > longest && n.within&(peripheral|inAside) == 0 {
			p.longestList, longest = n.parent, letters
		}
	}
}

func (p *Page) recordFeatures(row []float32, i int32) []float32 {
	at := p.nodes[p.blocks[i].owner].record
	longest := p.nodes[p.longestList].blocks
	whole := &p.totals[len(p.blocks)]
	row = append(row, distance(i, longest), ratio(p.sum(longest).letters(), whole.letters))
	if at == 0 {
		var none [12]float32 // as many as a record has below
		return append(row, none[:]...)
	}
	record := &p.nodes[at]
	list := p.nodes[record.parent].blocks
	m, n := p.sum(list), record.alike
	return append(row, float32(n), float32(record.blocks.len()), float32(i-record.blocks.start),
		ratio(m.letters(), n), ratio(m.links(), m.letters()), ratio(m.letters(), whole.letters),
		ratio(m.prices(), n), ratio(m.pictures(), n), ratio(m.linkedHeadings(), n), ratio(m.onTopic(), m.longWords()),
		float32(p.totals[list.start].prose-p.totals[max(p.headline, 0)].prose), ratio(p.blocks[i].letters, p.sum(record.blocks).letters()))
}
