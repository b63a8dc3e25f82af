package shop

import (
	"fmt"
	"net/http"
	"sync"
)

// The one account, for the fields "username" and "password" of /login.
const (
	Username = "demo"
	Password = "practice"
)

// SessionRequests is how many pages of the members' area a login is good for.
// After that they redirect to /login.
const SessionRequests = 3

const ordersPerPage = 8

// members is the area behind the login. Its tokens are counted out rather than
// random, since it guards nothing and must answer alike on every run.
type members struct {
	mu     sync.Mutex
	tokens int
	left   map[string]int // requests, by session
}

// issue sets a cookie to a new token that is good for so many requests.
func (m *members) issue(w http.ResponseWriter, cookie string, requests int) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tokens++
	token := fmt.Sprintf("%08x", uint32(m.tokens)*2654435761)
	if requests > 0 {
		m.left[token] = requests
	}
	http.SetCookie(w, &http.Cookie{Name: cookie, Value: token, Path: "/", HttpOnly: true})
	return token
}

// spend uses up one of a session's requests, and reports whether it had one.
func (m *members) spend(session string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	left, ok := m.left[session]
	m.left[session] = left - 1
	if left <= 1 {
		delete(m.left, session)
	}
	return ok
}

func (m *members) form(w http.ResponseWriter, r *http.Request) { m.ask(w, r, http.StatusOK, "") }

func (m *members) ask(w http.ResponseWriter, r *http.Request, status int, problem string) {
	token := cookie(r, "csrf")
	if token == "" {
		token = m.issue(w, "csrf", 0)
	}
	render(w, status, "login", view{"Title": "Sign in", "Token": token, "Problem": problem, "Username": Username, "Password": Password})
}

func (m *members) login(w http.ResponseWriter, r *http.Request) {
	switch token := cookie(r, "csrf"); {
	case token == "" || token != r.PostFormValue("csrf"):
		m.ask(w, r, http.StatusForbidden, "The form has expired. Please try again.")
	case r.PostFormValue("username") != Username || r.PostFormValue("password") != Password:
		m.ask(w, r, http.StatusUnauthorized, "Wrong username or password.")
	default:
		m.issue(w, "session", SessionRequests)
		http.Redirect(w, r, "/members/orders", http.StatusSeeOther)
	}
}

func (m *members) orders(w http.ResponseWriter, r *http.Request) {
	if !m.spend(cookie(r, "session")) {
		http.Redirect(w, r, "/login", http.StatusSeeOther)
		return
	}
	shown, ok := pageOf(Orders(), ordersPerPage, r.PostFormValue("page"))
	if !ok {
		notFound(w, r)
		return
	}
	render(w, http.StatusOK, "orders", view{"Title": "Your orders", "Page": shown})
}

func cookie(r *http.Request, name string) string {
	c, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return c.Value
}
