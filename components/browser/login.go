package browser

type loginRecord struct{}
