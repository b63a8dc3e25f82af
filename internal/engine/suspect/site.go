package suspect

import (
	"encoding/binary"
	"slices"

	"github.com/trawl/trawl/internal/engine/store"
)

const (
	samplesPerSection = 3
	maxSections       = 12
	// leastFrame is how many features a site's pages must share to have a frame.
	leastFrame = 3
)

// A site is what its pages with items look like. The Inspector's lock guards it.
type site struct {
	samples  []sample
	suspects int  // in a row that asking again did not help
	waited   bool // for a first sample
}

// A sample is one page with items.
type sample struct {
	section  section
	features []feature
	size     int
	earlier  bool // it is of the last good run
}

// wants reports whether the site has too few of this run's samples from a section.
func (s *site) wants(section section) bool {
	all, inSection := 0, 0
	for i := range s.samples {
		if !s.samples[i].earlier {
			all++
			if s.samples[i].section == section {
				inSection++
			}
		}
	}
	return inSection < samplesPerSection && all < samplesPerSection*maxSections
}

// samples are those of one site, at one time.
type samples []sample

func (all samples) have(f feature) bool {
	return slices.ContainsFunc(all, func(s sample) bool { return slices.Contains(s.features, f) })
}

func (all samples) in(section section) samples {
	return slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return s.section != section })
}

// haveFrame reports whether two of the samples have much in common.
func (all samples) haveFrame() bool {
	for i := 1; i < len(all); i++ {
		if all[i-1:i].shared(all[i].features) >= leastFrame {
			return true
		}
	}
	return false
}

func (all samples) shared(features []feature) (n int) {
	for _, f := range features {
		if all.have(f) {
			n++
		}
	}
	return n
}

// kindOf says whether a page looks like the samples, and whether it says that it is empty.
func (all samples) kindOf(o *outline) store.Blank {
	shared := all.shared(o.features)
	if o.isJSON {
		hasLists := slices.ContainsFunc(all, func(s sample) bool { return len(s.features) > 0 })
		if shared > 0 || o.noTotal || emptyTexts.in(o.texts) != "" || o.tags == 0 && (!hasLists || len(o.features) > 0) {
			return store.SaysEmpty
		}
		return store.Foreign
	}
	switch {
	case emptyTexts.in(all.ownTexts(o)) != "":
		return store.SaysEmpty
	case len(o.features) == 0 && o.tags > 0 && !all.haveFrame():
		return store.SaysEmpty
	case shared > 0 && (3*shared >= len(o.features) || shared >= edgeFeatures/4):
		return store.Framed
	}
	return store.Foreign
}

// ownTexts returns the texts that are no part of the site's frame.
func (all samples) ownTexts(o *outline) []text {
	return slices.DeleteFunc(slices.Clone(o.texts), func(t text) bool {
		return all.have(t.feature) || containsAny([]byte(t.words), "cart", "basket", "wishlist")
	})
}

func encodeFrame(features []feature) []byte {
	frame := []byte{byte(len(features))} // so that it is never empty
	for _, f := range features {
		frame = binary.LittleEndian.AppendUint16(frame, uint16(f))
	}
	return frame
}

func decodeFrame(frame []byte) (features []feature) {
	for i := 1; i+1 < len(frame); i += 2 {
		features = append(features, feature(binary.LittleEndian.Uint16(frame[i:])))
	}
	return features
}
