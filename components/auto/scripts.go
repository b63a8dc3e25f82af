package auto

func (d *document) learnFromScripts(examples []Example) (Layout, bool) { return Layout{}, false }
